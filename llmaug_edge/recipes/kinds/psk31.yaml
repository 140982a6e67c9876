title: PSK31 amateur text
source: ITU-R M.2034
freq_hz: 1.8M..148M
family: psk
bandwidth_hz: 30..80
symbol_rate_hz: 31.25
levels: 2
pulse_shape: rc
roll_off: 1
phase_code: differential
