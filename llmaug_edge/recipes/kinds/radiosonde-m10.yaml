title: Meteomodem M10 and M20 weather balloons
source: The open decoders of rs1729/RS
freq_hz: 400M..406M
family: fsk
bandwidth_hz: 9k..24k
symbol_rate_hz: 9600..9616
levels: 2
deviation_hz: 2.5k..6k
line_code: differential-manchester
sync: 0x99994c99
burst_s: 0.12..0.5
period_s: 1
