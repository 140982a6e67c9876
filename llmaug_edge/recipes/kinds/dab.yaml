title: DAB digital radio
source: ETSI EN 300 401, mode I
freq_hz: 174M..240M
family: ofdm
bandwidth_hz: 1.536M
levels: 4
guard_share: 504/2048
frame_symbols: 76
forms:
  - {form: mode I, subcarrier_spacing_hz: 1000, subcarriers: 1536, null_s: 1.297 ms}
  - {form: mode II, freq_hz: 1452M..1492M, subcarrier_spacing_hz: 4000, subcarriers: 384, null_s: 324 us}
