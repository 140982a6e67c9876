title: Bluetooth Classic, at its basic rate
source: Bluetooth Core Specification, volume 2
freq_hz: 2402M..2480M
family: fsk
bandwidth_hz: 0.5M..1.2M
symbol_rate_hz: 1M
levels: 2
deviation_hz: 140k..175k
gaussian_bt: 0.5
preamble_symbols: 4
burst_s: 68 us..2871 us
