title: Airband AM voice
source: ICAO Annex 10, volume III
freq_hz: [118M..137M, 225M..400M]
family: am
bandwidth_hz: 2k..8k
content: speech
audio_hz: 2500..3400
burst_s: 1..15
