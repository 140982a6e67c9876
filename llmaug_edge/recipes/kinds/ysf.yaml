title: System Fusion (C4FM) amateur digital voice
source: Yaesu Amateur Radio Digital Standards
freq_hz: [144M..148M, 420M..450M]
family: fsk
bandwidth_hz: 6k..13k
symbol_rate_hz: 4800
levels: 4
deviation_hz: [1350, 2700]
pulse_shape: rrc
roll_off: 0.2
sync: 0xd471c9634d
frame_symbols: 480
