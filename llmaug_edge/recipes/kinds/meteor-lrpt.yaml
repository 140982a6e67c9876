title: Meteor-M weather pictures (LRPT)
source: CGMS LRPT global specification
freq_hz: 137M..138M
family: psk
bandwidth_hz: 70k..150k
symbol_rate_hz: [72k, 80k]
levels: 4
pulse_shape: rrc
roll_off: 0.6
phase_code: [absolute, offset]
