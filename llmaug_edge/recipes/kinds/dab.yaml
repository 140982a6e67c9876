title: DAB digital radio
source: ETSI EN 300 401, mode I
freq_hz: 174M..240M
family: ofdm
bandwidth_hz: 1.536M
levels: 4
subcarrier_spacing_hz: 1000
subcarriers: 1536
guard_share: 504/2048
frame_symbols: 76
null_s: 1.297 ms
