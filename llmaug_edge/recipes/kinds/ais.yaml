title: AIS ship transponders
source: ITU-R M.1371
freq_hz: [161.975M, 162.025M]
family: fsk
bandwidth_hz: 7k..16k
symbol_rate_hz: 9600
levels: 2
deviation_hz: 2400
gaussian_bt: 0.4
line_code: nrzi
sync: 0xccccccfe  # The training sequence and the flag.
burst_s: [22 ms..27 ms, 48 ms..54 ms]
