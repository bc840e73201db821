/** Weekdays on which the New York Stock Exchange was closed. They follow its rules, and are not read from the prices. */

export const FIRST_YEAR = 2006;

/**
 * New Year's Day, Martin Luther King Jr. Day, Washington's Birthday, Good Friday, Memorial Day, Independence Day,
 * Labor Day, Thanksgiving and Christmas, as observed. A New Year's Day on a Saturday is not made up for.
 */
const HOLIDAYS = {
  2006: '01-02 01-16 02-20 04-14 05-29 07-04 09-04 11-23 12-25',
  2007: '01-01 01-15 02-19 04-06 05-28 07-04 09-03 11-22 12-25',
  2008: '01-01 01-21 02-18 03-21 05-26 07-04 09-01 11-27 12-25',
  2009: '01-01 01-19 02-16 04-10 05-25 07-03 09-07 11-26 12-25',
  2010: '01-01 01-18 02-15 04-02 05-31 07-05 09-06 11-25 12-24',
  2011: '01-17 02-21 04-22 05-30 07-04 09-05 11-24 12-26',
  2012: '01-02 01-16 02-20 04-06 05-28 07-04 09-03 11-22 12-25',
  2013: '01-01 01-21 02-18 03-29 05-27 07-04 09-02 11-28 12-25',
  2014: '01-01 01-20 02-17 04-18 05-26 07-04 09-01 11-27 12-25',
  2015: '01-01 01-19 02-16 04-03 05-25 07-03 09-07 11-26 12-25',
  2016: '01-01 01-18 02-15 03-25 05-30 07-04 09-05 11-24 12-26',
  2017: '01-02 01-16 02-20 04-14 05-29 07-04 09-04 11-23 12-25',
  2018: '01-01 01-15 02-19 03-30 05-28 07-04 09-03 11-22 12-25',
  2019: '01-01 01-21 02-18 04-19 05-27 07-04 09-02 11-28 12-25',
  2020: '01-01 01-20 02-17 04-10 05-25 07-03 09-07 11-26 12-25',
};

/** The days of mourning for Presidents Ford and George H. W. Bush, and Hurricane Sandy. */
const UNPLANNED = ['2007-01-02', '2018-12-05', '2012-10-29', '2012-10-30'];

export const CLOSURES = Object.entries(HOLIDAYS)
  .flatMap(([year, days]) => days.split(' ').map((day) => `${year}-${day}`))
  .concat(UNPLANNED)
  .sort();
