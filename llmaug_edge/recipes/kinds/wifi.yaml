title: Wi-Fi
source: IEEE 802.11
freq_hz: [2412M..2484M, 5160M..7115M]
burst_s: 24 us..5 ms
period_s: 0.1 ms..10 ms
forms:
  - form: a, g, n and ac
    family: ofdm
    bandwidth_hz: 16M..76M
    levels: [4, 16, 64]
    subcarrier_spacing_hz: 312.5k
    subcarriers: [52, 56, 114]
    guard_share: [1/4, 1/8]
    pilot_spacing: 14
    preamble_symbols: 4
  - form: ax
    family: ofdm
    bandwidth_hz: 16M..79M
    levels: [16, 64, 256]
    subcarrier_spacing_hz: 78.125k
    subcarriers: [242, 484]
    guard_share: [1/16, 1/8, 1/4]
    preamble_symbols: 2
  - form: b
    freq_hz: 2412M..2484M
    family: psk
    bandwidth_hz: 10M..22M
    symbol_rate_hz: 11M
    levels: 2
    roll_off: 0.5..1
    alphabet: [0b10110111000, 0b01001000111]  # The Barker sequence, and its inverse.
    burst_s: 0.2 ms..5 ms
