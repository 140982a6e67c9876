title: Iridium satellite telephones
source: ICAO Doc 9925, part II
freq_hz: 1616M..1626.5M
family: psk
bandwidth_hz: 22k..42k
symbol_rate_hz: 25k
levels: 4
pulse_shape: rrc
roll_off: 0.4
carrier_symbols: [16, 64]
burst_s: 6 ms..20.32 ms
period_s: 90 ms
