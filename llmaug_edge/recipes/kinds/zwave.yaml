title: Z-Wave home automation
source: ITU-T G.9959
freq_hz: [865M..870M, 908M..926M]
family: fsk
levels: 2
deviation_hz: 20k
preamble_symbols: 81
sync: 0x5555f0
forms:
  - form: R1
    bandwidth_hz: 40k..90k
    symbol_rate_hz: 19.2k
    line_code: manchester
    preamble_symbols: 0
    sync: 0x66666666aa55
    burst_s: 15 ms..70 ms
  - {form: R2, bandwidth_hz: 45k..110k, symbol_rate_hz: 40k, burst_s: 4 ms..18 ms}
  - {form: R3, bandwidth_hz: 80k..180k, symbol_rate_hz: 100k, deviation_hz: 29k, gaussian_bt: 0.6, burst_s: 2 ms..18 ms}
