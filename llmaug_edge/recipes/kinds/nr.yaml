title: 5G NR mobile network
source: 3GPP TS 38.211 and TS 38.104
family: ofdm
levels: [4, 16, 64]
guard_share: 1/14
cell: nr
load: 0..1
forms:
  - form: 30 kHz
    freq_hz: 1.8G..5G
    bandwidth_hz: 3.9M..98.3M
    subcarrier_spacing_hz: 30k
    subcarriers: [288, 612, 1272, 3276]
  - form: 15 kHz
    freq_hz: [600M..960M, 1.427G..2.69G]
    bandwidth_hz: 3.6M..48.6M
    subcarrier_spacing_hz: 15k
    subcarriers: [300, 624, 948, 1272]
