title: Wireless M-Bus utility meters
source: EN 13757-4
freq_hz: 868M..870M
family: fsk
bandwidth_hz: 100k..300k
levels: 2
deviation_hz: 40k..80k
preamble_symbols: 39
forms:
  - form: T
    symbol_rate_hz: 88k..112k
    sync: 0x55543d
    # Three of each six chips are high.
    alphabet: [0b010110, 0b001101, 0b001110, 0b001011, 0b011100, 0b011001, 0b011010, 0b010011,
               0b101100, 0b100101, 0b100110, 0b100011, 0b110100, 0b110001, 0b110010, 0b101001]
    burst_s: 2 ms..35 ms
  - form: C
    symbol_rate_hz: 100k
    deviation_hz: 33.75k..56.25k
    sync: [0x543d54cd, 0x543d543d]
    burst_s: 1.5 ms..25 ms
  - form: S
    symbol_rate_hz: 32768
    line_code: manchester
    preamble_symbols: [31, 559]
    sync: 0b010101000111011010010110
    burst_s: 8 ms..160 ms
