title: ADS-B and Mode S aircraft transponders
source: ICAO Annex 10, volume IV
freq_hz: 1090M
family: ook
bandwidth_hz: 1.2M..6M
symbol_rate_hz: 2M
line_code: manchester
gaussian_bt: 1..2
sync: 0xa140
bits: [56, 112]
repeats: 1
period_s: 0.3 ms..30 ms  # Of all the aircraft in range.
