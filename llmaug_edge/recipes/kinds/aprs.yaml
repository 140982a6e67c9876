title: APRS and packet radio at 1200 baud
source: AX.25 2.2, on Bell 202 tones
freq_hz: 144M..146M
family: fm
bandwidth_hz: 6k..16k
deviation_hz: 2k..4k
content: data
symbol_rate_hz: 1200
audio_carrier_hz: 1700
audio_deviation_hz: 500
line_code: nrzi
sync: 0xfefefefefefe  # Six flags.
burst_s: 0.3..1.5
