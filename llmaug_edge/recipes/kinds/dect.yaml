title: DECT cordless telephones
source: ETSI EN 300 175-2
freq_hz: [1880M..1900M, 1920M..1930M]
family: fsk
bandwidth_hz: 0.8M..1.728M
symbol_rate_hz: 1.152M
levels: 2
deviation_hz: 259k..403k
gaussian_bt: 0.5
sync: [0xaaaae98a, 0x55551675]  # The base station, the handset.
burst_s: [83 us, 368 us]
period_s: 10 ms
