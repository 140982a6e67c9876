title: LoRa
source: Semtech SX1276 and SX1262 data sheets
freq_hz: [433M..435M, 470M..510M, 863M..870M, 902M..928M]
family: chirp
bandwidth_hz: [62.5k, 125k, 250k, 500k]
spreading_factor: 5..12
preamble_symbols: 8..16
burst_s: 20 ms..3 s
