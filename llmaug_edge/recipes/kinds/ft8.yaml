title: FT8 amateur weak-signal mode
source: The FT4 and FT8 Communication Protocols, QEX, July 2020
freq_hz: 1.8M..148M
family: fsk
bandwidth_hz: 40..60
symbol_rate_hz: 6.25
levels: 8
deviation_hz: 21.875
gaussian_bt: 2
burst_s: 12.64
period_s: [15, 30]
