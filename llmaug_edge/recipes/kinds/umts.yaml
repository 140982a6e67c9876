title: UMTS (3G) mobile network
source: 3GPP TS 25.213
freq_hz: [824M..960M, 1710M..2170M]
family: psk
bandwidth_hz: 3.4M..5M
symbol_rate_hz: 3.84M
levels: 4
pulse_shape: rrc
roll_off: 0.22
