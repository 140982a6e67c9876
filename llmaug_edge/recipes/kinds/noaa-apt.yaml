title: NOAA weather pictures (APT)
source: NOAA KLM User's Guide, section 4.2
freq_hz: 137M..138M
family: fm
bandwidth_hz: 20k..42k
deviation_hz: 17k
content: video
audio_hz: 2080
pilot_hz: 2
audio_carrier_hz: 2400
