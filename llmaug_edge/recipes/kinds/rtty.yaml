title: Radioteletype
source: ITU-T S.1, at the usual amateur and weather shifts
freq_hz: 100k..30M
family: fsk
bandwidth_hz: 180..1100
symbol_rate_hz: [45.45, 50, 75]
levels: 2
deviation_hz: [85, 225, 425]
