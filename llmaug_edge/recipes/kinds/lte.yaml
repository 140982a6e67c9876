title: LTE mobile network
source: 3GPP TS 36.211
freq_hz: [600M..960M, 1.427G..2.69G]
family: ofdm
bandwidth_hz: 1.08M..18M
levels: [4, 16, 64]
subcarrier_spacing_hz: 15k
subcarriers: [72, 180, 300, 600, 900, 1200]
guard_share: 1/14
pilot_spacing: [3, 6]
cell: lte
load: 0..1
