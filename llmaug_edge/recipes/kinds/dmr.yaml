title: DMR two-way radio
source: ETSI TS 102 361-1
freq_hz: [66M..88M, 136M..174M, 350M..527M, 806M..941M]
family: fsk
bandwidth_hz: 7k..12.5k
symbol_rate_hz: 4800
levels: 4
deviation_hz: 1944
pulse_shape: rrc
roll_off: 0.2
forms:
  - form: repeater
    sync: [0x755fd7df75f7, 0xdff57d75df5d]  # Voice, data.
    sync_offset_symbols: 66
    frame_symbols: 144
  - form: handset
    # Voice and data through a repeater, then direct in the first slot and in the second.
    sync: [0x7f7d5dd57dfd, 0xd5d7f77fd757, 0x5d577f7757ff, 0xf7fdd5ddfd55, 0x7dffd5f55d5f, 0xd7557f5ff7f5]
    sync_offset_symbols: 54
    burst_s: 27.5 ms
    period_s: 60 ms
