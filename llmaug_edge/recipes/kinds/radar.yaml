title: Radar
source: Typical figures; no one standard applies
forms:
  - form: pulsed
    freq_hz: [1.215G..1.4G, 2.7G..3.1G, 5.25G..5.85G, 9G..9.5G]
    family: tone
    burst_s: 0.5 us..5 us
    period_s: 0.3 ms..4 ms
  - form: compressed pulses
    freq_hz: [1.215G..1.4G, 2.7G..3.5G, 5.25G..5.85G]
    family: chirp
    bandwidth_hz: 1M..5M
    symbol_rate_hz: 10k..20k
    burst_s: 50 us
    period_s: 0.5 ms..4 ms
  - form: over the horizon
    freq_hz: 3M..30M
    family: chirp
    bandwidth_hz: 10k..100k
    symbol_rate_hz: 1..50
