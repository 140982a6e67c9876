title: POCSAG pagers
source: ITU-R M.584
freq_hz: [138M..174M, 439M..470M, 929M..932M]
family: fsk
bandwidth_hz: 8k..16k
symbol_rate_hz: [512, 1200, 2400]
levels: 2
deviation_hz: 4000..4500
gaussian_bt: 1..3
burst_s: 0.5..10
forms:
  # The word is 0x7cd215d8, with 1 as the lower tone.
  - {form: batches, preamble_symbols: 576, sync: 0x832dea27, frame_symbols: 544}
  - {form: between sync words, symbol_rate_hz: 512}  # They are over a second apart, and nothing else has this rate.
