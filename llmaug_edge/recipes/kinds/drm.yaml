title: Digital Radio Mondiale
source: ETSI ES 201 980
freq_hz: 148.5k..26.1M
family: ofdm
bandwidth_hz: [4.5k, 5k, 9k, 10k, 18k, 20k]
levels: [16, 64]
forms:
  - {form: A, subcarrier_spacing_hz: 125/3, guard_share: 1/9, pilot_spacing: 20}
  - {form: B, subcarrier_spacing_hz: 46.875, guard_share: 1/4, pilot_spacing: 6}
  - {form: C, subcarrier_spacing_hz: 750/11, guard_share: 4/11, pilot_spacing: 4, bandwidth_hz: [10k, 20k]}
  - {form: D, subcarrier_spacing_hz: 750/7, guard_share: 11/14, pilot_spacing: 3, bandwidth_hz: [10k, 20k]}
  - form: E
    freq_hz: 47M..240M
    bandwidth_hz: 96k
    levels: [4, 16]
    subcarrier_spacing_hz: 4000/9
    guard_share: 1/9
    pilot_spacing: 16
