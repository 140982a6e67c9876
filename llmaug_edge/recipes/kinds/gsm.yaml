title: GSM mobile network
source: 3GPP TS 45.002 and TS 45.004
freq_hz: [824M..960M, 1710M..1990M]
family: fsk
bandwidth_hz: 140k..300k
symbol_rate_hz: 1625000/6
levels: 2
deviation_hz: 1625000/24
gaussian_bt: 0.3
sync:  # The eight training sequences and the middle of the dummy burst. The high tone is a bit like the one before.
  - 0b1001000110111001100100011
  - 0b1000100110011101100010011
  - 0b0011101100110001001110110
  - 0b0011011100100011001101110
  - 0b1101000011010011110100001
  - 0b0010110000101111001011000
  - 0b0001011110010110000101111
  - 0b1100111011001000110011101
  - 0b0110110001101100011011000
sync_offset_symbols: 62
forms:
  - {form: base, frame_symbols: 156}
  - {form: handset, burst_s: 546 us, period_s: 4.615 ms}
