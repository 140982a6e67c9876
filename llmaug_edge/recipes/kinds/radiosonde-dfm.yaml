title: Graw DFM weather balloons
source: The open decoders of rs1729/RS
freq_hz: 400M..406M
family: fsk
bandwidth_hz: 4k..14k
symbol_rate_hz: 2500
levels: 2
deviation_hz: 1.5k..4.5k
line_code: manchester
sync: 0x9a995a55  # The DFM-06 has it inverted.
frame_symbols: 560
