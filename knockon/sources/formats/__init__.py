"""One module for each file format. A file is read in the first format that knows the most of its headers."""

from knockon.sources.formats.asa_data_expo import ASA_DATA_EXPO
from knockon.sources.formats.awc_metar import AWC_METAR
from knockon.sources.formats.bts import BTS
from knockon.sources.formats.bts_before_2018 import BTS_BEFORE_2018
from knockon.sources.formats.iem_metar import IEM_METAR
from knockon.sources.formats.iem_taf import IEM_TAF
from knockon.sources.formats.kaggle_2015 import KAGGLE_2015
from knockon.sources.formats.kaggle_2019 import KAGGLE_2019
from knockon.sources.formats.lcd import LCD
from knockon.sources.formats.lcd_older_order import LCD_OLDER_ORDER
from knockon.sources.formats.nycflights13 import NYCFLIGHTS13
from knockon.sources.formats.schedule import SCHEDULE
from knockon.sources.formats.taf_bulletin import TAF_BULLETIN

FORMATS = (
    BTS,
    ASA_DATA_EXPO,
    BTS_BEFORE_2018,
    KAGGLE_2015,
    KAGGLE_2019,
    SCHEDULE,
    NYCFLIGHTS13,
    LCD,
    LCD_OLDER_ORDER,
    IEM_METAR,
    AWC_METAR,
    IEM_TAF,
    TAF_BULLETIN,
)
