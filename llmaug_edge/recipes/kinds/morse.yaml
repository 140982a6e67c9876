title: Morse code
source: ITU-R M.1677
freq_hz: 135k..148M
family: ook
bandwidth_hz: 10..500
line_code: morse
short_us: 30 ms..150 ms
burst_s: 2..60
