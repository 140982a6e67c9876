title: VDL Mode 2 aircraft data link
source: ICAO Annex 10, volume III
freq_hz: 136.65M..136.975M
family: psk
bandwidth_hz: 9k..17k
symbol_rate_hz: 10500
levels: 8
pulse_shape: rc
roll_off: 0.6
phase_code: differential
carrier_symbols: 5
burst_s: 5 ms..0.3 s
