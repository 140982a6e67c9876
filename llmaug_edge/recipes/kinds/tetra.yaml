title: TETRA two-way radio
source: ETSI EN 300 392-2
freq_hz: [380M..470M, 806M..870M]
family: psk
bandwidth_hz: 16k..25k
symbol_rate_hz: 18k
levels: 4
pulse_shape: rrc
roll_off: 0.35
phase_code: rotating
# The two normal training sequences, and the one for synchronisation.
sync: [0b1101000011101001110100, 0b0111101001000011011110, 0b11000001100111001110100111000001100111]
sync_offset_symbols: 122
forms:
  - {form: base, frame_symbols: 255}
  - {form: handset, burst_s: 12.8 ms, period_s: 56.67 ms}
