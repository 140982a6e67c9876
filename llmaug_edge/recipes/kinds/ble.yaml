title: Bluetooth Low Energy
source: Bluetooth Core Specification, volume 6
freq_hz: 2402M..2480M
family: fsk
bandwidth_hz: 0.6M..1.8M
symbol_rate_hz: 1M
levels: 2
deviation_hz: 225k..275k
gaussian_bt: 0.5
forms:
  - form: advertising
    sync: 0x556b7d9171  # The preamble and the address 0x8e89bed6, lowest bit first.
    burst_s: 128 us..376 us
  - form: 1M
    preamble_symbols: 8
    burst_s: 80 us..2120 us
  - form: 2M
    bandwidth_hz: 1.4M..3.2M
    symbol_rate_hz: 2M
    deviation_hz: 450k..550k
    preamble_symbols: 16
    burst_s: 44 us..1064 us
