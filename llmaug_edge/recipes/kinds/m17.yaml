title: M17 amateur digital voice
source: M17 protocol specification
freq_hz: [144M..148M, 420M..450M]
family: fsk
bandwidth_hz: 6k..10k
symbol_rate_hz: 4800
levels: 4
deviation_hz: 2400
pulse_shape: rrc
roll_off: 0.5
preamble_symbols: 192
sync: [0xff5d, 0x75ff]  # A stream, a packet.
frame_symbols: 192
