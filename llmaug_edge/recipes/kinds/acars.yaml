title: ACARS aircraft messages
source: ARINC 618
freq_hz: 129M..137M
family: am
bandwidth_hz: 3k..7k
content: data
symbol_rate_hz: 2400
audio_carrier_hz: 1800
audio_deviation_hz: 600
sync: 0xc001a3a33f  # "+*", SYN, SYN, SOH. The high tone is a bit like the one before.
burst_s: 0.1..0.9
