title: Single-sideband voice
source: ITU-R M.1173
freq_hz: [1.6M..30M, 50M..54M, 144M..145M]
family: ssb
bandwidth_hz: 1k..3k
content: speech
audio_hz: 2400..3000
