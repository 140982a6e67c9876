title: D-STAR amateur digital voice
source: JARL D-STAR specification
freq_hz: [144M..148M, 420M..450M]
family: fsk
bandwidth_hz: 4k..7k
symbol_rate_hz: 4800
levels: 2
deviation_hz: 1200
gaussian_bt: 0.5
preamble_symbols: 64
sync: 0xaab468
frame_symbols: 2016
