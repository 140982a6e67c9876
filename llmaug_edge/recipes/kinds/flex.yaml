title: FLEX pagers
source: Motorola's FLEX specification, as multimon-ng reads it
freq_hz: [138M..174M, 929M..932M]
family: fsk
bandwidth_hz: 9k..18k
levels: [2, 4]
deviation_hz: 4800
gaussian_bt: 1..2
sync_levels: 2
forms:
  - {form: '1600', symbol_rate_hz: 1600, sync: 0x59395555, sync_offset_symbols: 48, frame_symbols: 3000}
  # The sync word is still sent at 1,600 baud.
  - {form: '3200', symbol_rate_hz: 3200, sync: 0x33c30fc333333333, sync_offset_symbols: 96, frame_symbols: 6000}
  - {form: between sync words, symbol_rate_hz: [1600, 3200]}  # They are 1.875 s apart.
