title: DVB-T television
source: ETSI EN 300 744
freq_hz: [174M..230M, 470M..862M]
family: ofdm
bandwidth_hz: 5.7M..7.61M
levels: [4, 16, 64]
guard_share: [1/4, 1/8, 1/16, 1/32]
pilot_spacing: 12
forms:  # Each in channels of 8, 7 and 6 MHz.
  - {form: 8K, subcarriers: 6817, subcarrier_spacing_hz: [1116.071, 976.5625, 837.054]}
  - {form: 2K, subcarriers: 1705, subcarrier_spacing_hz: [4464.286, 3906.25, 3348.214]}
