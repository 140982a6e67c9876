title: Narrowband FM voice
source: ETSI EN 300 086 and TIA-603
freq_hz: [26M..88M, 136M..174M, 216M..225M, 380M..520M, 806M..941M]
family: fm
bandwidth_hz: 2k..18k
deviation_hz: 1.5k..5k
content: speech
audio_hz: 2550..3400
forms:
  - {form: plain}
  - {form: ctcss, pilot_hz: 67..254.1}
