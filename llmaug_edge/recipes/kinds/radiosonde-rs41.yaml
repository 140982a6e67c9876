title: Vaisala RS41 weather balloons
source: The open decoders of rs1729/RS
freq_hz: 400M..406M
family: fsk
bandwidth_hz: 5k..10k
symbol_rate_hz: 4800
levels: 2
deviation_hz: 2400
gaussian_bt: 0.5
preamble_symbols: 320
sync: 0x086d53884469481f
burst_s: [0.6, 0.93]
period_s: 1
