title: AM broadcast
source: ITU-R BS.639
freq_hz: [148.5k..283.5k, 526.5k..1705k, 2.3M..26.1M]
family: am
bandwidth_hz: 4k..20k
content: [speech, music]
audio_hz: 4.5k..10k
