title: dPMR two-way radio
source: ETSI TS 102 490 and TS 102 658
freq_hz: [136M..174M, 400M..470M]
family: fsk
bandwidth_hz: 3k..6.25k
symbol_rate_hz: 2400
levels: 4
deviation_hz: 1050
pulse_shape: rrc
roll_off: 0.2
sync: [0x57ff5f75d577, 0x5ff77d]  # The header, a superframe.
frame_symbols: 384
