title: UAT aircraft transponders
source: ICAO Doc 9861
freq_hz: 978M
family: fsk
bandwidth_hz: 0.8M..1.6M
symbol_rate_hz: 1041667
levels: 2
deviation_hz: 312.5k
pulse_shape: rc
roll_off: 0.5
sync: [0xeacdda4e2, 0x153225b1d]  # An aircraft, a ground station.
burst_s: [265 us, 403 us, 4274 us]
