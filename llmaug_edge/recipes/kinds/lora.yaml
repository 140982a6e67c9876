title: LoRa
source: Semtech SX1276, SX1262 and SX1280 data sheets
freq_hz: [433M..435M, 470M..510M, 863M..870M, 902M..928M]
family: chirp
spreading_factor: 5..12
preamble_symbols: 8..16
burst_s: 20 ms..3 s
forms:
  - {form: usual, bandwidth_hz: [62.5k, 125k, 250k, 500k]}
  - {form: narrow, bandwidth_hz: [7812.5, 31250/3, 15625, 62500/3, 31250, 125000/3], spreading_factor: 6..10}
  - {form: 2.4 GHz, freq_hz: 2400M..2500M, bandwidth_hz: [203125, 406250, 812500, 1625k], burst_s: 2 ms..1 s}
