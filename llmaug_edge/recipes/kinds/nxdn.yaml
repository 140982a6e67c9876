title: NXDN two-way radio
source: NXDN TS 1-A
freq_hz: [136M..174M, 380M..520M, 764M..941M]
family: fsk
levels: 4
pulse_shape: rrc
roll_off: 0.2
sync: 0xcdf59
frame_symbols: 192
forms:
  - {form: nxdn48, bandwidth_hz: 3k..6.25k, symbol_rate_hz: 2400, deviation_hz: 1050}
  - {form: nxdn96, bandwidth_hz: 6k..12.5k, symbol_rate_hz: 4800, deviation_hz: 2400}
