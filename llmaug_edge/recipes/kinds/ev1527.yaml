title: Remote controls and alarm sensors with an EV1527 or PT2262 chip
source: The chips' data sheets
freq_hz: [315M, 433.92M]
family: ook
line_code: pwm
bits: 24
repeats: 4..12
repeat_gap_us: 0
forms:  # A resistor sets the clock. A bit lasts four short pulses, and the sync gap 31.
  - {form: fast, short_us: 200..280, long_us: 640..800, sync_gap_us: 6500..8500}
  - {form: usual, short_us: 280..380, long_us: 880..1100, sync_gap_us: 9000..11500}
  - {form: slow, short_us: 380..520, long_us: 1200..1500, sync_gap_us: 12000..16000}
