# The labels are frozen from OMNI as of October 2025. The maps and the fingerprint are not frozen.
name: reconstructed-chronological
correct_outliers: true
maps_from: '2000-01-01'
notes: ['Maps: the International GNSS Service and its analysis centres. Indices: NASA/GSFC SPDF''s OMNI (doi:10.48322/1shr-ht18).',
  'A reconstruction of the paper''s split, fitted to its class counts: an edge may be off by a day or two. It is never ranked
    with the published data set.']
splits:
  train:
  - {first: '2000-01-01', last: '2016-12-31', product: igsg}
  valid:
  - {first: '2019-09-09', last: '2023-09-25', product: igsg}
  test:
  - {first: '2023-09-30', last: '2024-09-08', product: igsg}
sets: {}
frozen:
  storms:
  - {time: '2000-02-12T18:00:00', dst: -109.0}
  - {time: '2000-04-07T00:00:00', dst: -288.0}
  - {time: '2000-05-24T08:00:00', dst: -147.0}
  - {time: '2000-07-16T00:00:00', dst: -301.0}
  - {time: '2000-08-12T10:00:00', dst: -225.0}
  - {time: '2000-09-18T00:00:00', dst: -193.0}
  - {time: '2000-10-05T06:00:00', dst: -166.0}
  - {time: '2000-10-14T14:00:00', dst: -107.0}
  - {time: '2000-10-29T02:00:00', dst: -126.0}
  - {time: '2000-11-07T00:00:00', dst: -151.0}
  - {time: '2000-11-29T12:00:00', dst: -109.0}
  - {time: '2001-03-20T16:00:00', dst: -146.0}
  - {time: '2001-03-31T08:00:00', dst: -387.0}
  - {time: '2001-04-12T00:00:00', dst: -236.0}
  - {time: '2001-04-18T06:00:00', dst: -114.0}
  - {time: '2001-10-03T14:00:00', dst: -166.0}
  - {time: '2001-10-21T22:00:00', dst: -180.0}
  - {time: '2001-10-28T10:00:00', dst: -149.0}
  - {time: '2001-11-01T10:00:00', dst: -106.0}
  - {time: '2001-11-06T06:00:00', dst: -292.0}
  - {time: '2001-11-24T16:00:00', dst: -221.0}
  - {time: '2002-04-20T08:00:00', dst: -149.0}
  - {time: '2002-05-11T20:00:00', dst: -105.0}
  - {time: '2002-05-23T18:00:00', dst: -106.0}
  - {time: '2002-08-21T06:00:00', dst: -106.0}
  - {time: '2002-09-04T06:00:00', dst: -108.0}
  - {time: '2002-09-08T00:00:00', dst: -181.0}
  - {time: '2002-10-01T16:00:00', dst: -176.0}
  - {time: '2002-10-08T04:00:00', dst: -108.0}
  - {time: '2002-11-21T10:00:00', dst: -128.0}
  - {time: '2003-05-30T02:00:00', dst: -135.0}
  - {time: '2003-06-18T08:00:00', dst: -132.0}
  - {time: '2003-08-18T20:00:00', dst: -140.0}
  - {time: '2003-10-30T22:00:00', dst: -383.0}
  - {time: '2003-11-20T20:00:00', dst: -422.0}
  - {time: '2004-01-22T14:00:00', dst: -109.0}
  - {time: '2004-04-04T00:00:00', dst: -117.0}
  - {time: '2004-07-27T14:00:00', dst: -151.0}
  - {time: '2004-08-30T22:00:00', dst: -129.0}
  - {time: '2004-11-08T06:00:00', dst: -374.0}
  - {time: '2005-01-18T08:00:00', dst: -103.0}
  - {time: '2005-05-08T18:00:00', dst: -110.0}
  - {time: '2005-05-15T08:00:00', dst: -247.0}
  - {time: '2005-05-30T12:00:00', dst: -111.0}
  - {time: '2005-06-13T00:00:00', dst: -106.0}
  - {time: '2005-08-24T12:00:00', dst: -163.0}
  - {time: '2005-08-31T18:00:00', dst: -119.0}
  - {time: '2005-09-11T10:00:00', dst: -139.0}
  - {time: '2006-12-15T04:00:00', dst: -158.0}
  - {time: '2011-08-06T02:00:00', dst: -104.0}
  - {time: '2011-09-26T22:00:00', dst: -117.0}
  - {time: '2011-10-25T04:00:00', dst: -131.0}
  - {time: '2012-03-09T08:00:00', dst: -145.0}
  - {time: '2012-04-24T04:00:00', dst: -120.0}
  - {time: '2012-07-15T16:00:00', dst: -139.0}
  - {time: '2012-10-01T04:00:00', dst: -122.0}
  - {time: '2012-10-09T08:00:00', dst: -109.0}
  - {time: '2012-11-14T06:00:00', dst: -103.0}
  - {time: '2013-03-17T20:00:00', dst: -132.0}
  - {time: '2013-06-01T08:00:00', dst: -124.0}
  - {time: '2013-06-29T06:00:00', dst: -102.0}
  - {time: '2014-02-19T08:00:00', dst: -119.0}
  - {time: '2015-01-07T10:00:00', dst: -106.0}
  - {time: '2015-03-17T22:00:00', dst: -234.0}
  - {time: '2015-06-23T04:00:00', dst: -198.0}
  - {time: '2015-08-27T20:00:00', dst: -103.0}
  - {time: '2015-09-09T12:00:00', dst: -105.0}
  - {time: '2015-10-07T22:00:00', dst: -130.0}
  - {time: '2015-12-20T22:00:00', dst: -166.0}
  - {time: '2016-01-01T00:00:00', dst: -116.0}
  - {time: '2016-01-20T16:00:00', dst: -101.0}
  - {time: '2016-10-13T16:00:00', dst: -105.0}
  - {time: '2021-11-04T12:00:00', dst: -101.0}
  - {time: '2023-02-27T12:00:00', dst: -132.0}
  - {time: '2023-03-24T02:00:00', dst: -163.0}
  - {time: '2023-04-24T04:00:00', dst: -209.0}
  - {time: '2023-11-05T22:00:00', dst: -155.0}
  - {time: '2023-12-01T12:00:00', dst: -107.0}
  - {time: '2024-03-03T18:00:00', dst: -111.0}
  - {time: '2024-03-24T20:00:00', dst: -128.0}
  - {time: '2024-04-19T18:00:00', dst: -103.0}
  - {time: '2024-05-11T02:00:00', dst: -406.0}
  - {time: '2024-06-28T12:00:00', dst: -107.0}
  - {time: '2024-08-12T16:00:00', dst: -188.0}
  solar: {'2000-01-01': mmmmmmmmiiiiiiiiiiiiimmmmmmmmmmmmmiiiiiiiiiiiiiimmmmiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiii,
    '2000-04-10': iiiiiiiiiiiiiiiiiiiiiiimmmmmmiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiii, '2000-07-19': iiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiimmmmmiiiiiiiiiiiiiimmmmiiiiiiiiiiiiiiiiiiiiiiiimmmiiiiiiimiiiiiiii,
    '2000-10-27': iiiiiiiiiiiiiiimmmmmiiiiiiiiiiiiiiiiiimmmmmmmmmiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiimmmmmiiiiiiiiimiii, '2001-02-04': miiiiiimmmmmmmmmmmmmmmmmmmmmmiiiiiiiimmmmmmmiiiiiiiiiiiiiiiiiiiiiiimmmmmmmmiiiiiiiiiiiiiiiiimmmmmmmm,
    '2001-05-15': mmimmmiiiiiiimmmmmmmiiiiiiiiiiiiiiiiiiiiiiiimmmmmmmmmmmmmmmmmmiimmmmmmmmmmmmmmmmmiiiiiiiiiiiimmiiiii, '2001-08-23': iiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiii,
    '2001-12-01': iiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiii, '2002-03-11': iiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiimiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiimmmmmmm,
    '2002-06-19': immmmimmmmmiiiiimmmmmmmmmmiiiiiiiiiiiiiiiiiiiiimmmmmiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiii, '2002-09-27': immmmmmiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiimmmmmmmmmmmmmmmmmmiimmiiiiiiiiiiimmmmmmmmmmmm,
    '2003-01-05': miiiiiiiiimmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmwwmmmmmmmmmmmimmmmmmmmmmwwwwwmmmmiiiiiimmmmmmmmmmm, '2003-04-15': mwmmmmmmmmmmiiiiimimmmmmwwwwwwmmmmmmmmmmmmmmmmmmmmmmmmiiiiiimmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmiiiim,
    '2003-07-24': mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmwmwwwwwmmmmmmmmmmmmmmmmmmmmmmmmmmwwwwwwmmmiiiiiiiiiii, '2003-11-01': iiiimwwwwwwwwwwmmmiiiiiiiiiiimmmmmmmwwwwwwwwwmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmwwwwwwwwwwwmmmm,
    '2004-02-09': mmmmmmwwwwwwwmmmmmmmmwwwwmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmwwwwwwwwwwwmmmmmmmmmwwwwwwwwwwwwwwwmmmmmmm, '2004-05-19': mmmmmmmmmmmmwwwwwwwwwwwwwwmmmmmmmmmmmmmmwwwwwwwwwwwwwmmmmiiiiiiiiiimmmmmwwwwwwwwwmmmmiiimmmmmmmmmmmw,
    '2004-08-27': wwwwwwwwmmmmmmmmmmmmmmmmmwwwwwwwwwwwwwwwwwwwwwwwwwwwwwmmmmmmmmmmmmmmmmmmmmmmwwwwmmmmwwwmmmmmmmmmmmww, '2004-12-05': wwwwwwwwwwwwwwwwwwwwwwwmwwwwwwwwwwwwwwwmmmmmmmmmwwwwwwwwwwwwwwwwmmmmmmmmmmmmwwwwwwwwwwwwwwwwwwwmmmmm,
    '2005-03-15': mmmwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwmmmmmmmmmmmmmmmmmmwwwwwwwwwwwwwwwwwwwmmmmmmmmwwwmwwwwww, '2005-06-23': wwwwwwwmmmmmmmmmmmwwwwwwwwwwwwwwwwwwmmmmmmmmwwwwwwwwwwwwwwmmmmmwwwwwwwwwwwwwwwmmmmmmmmmmwwwwwwwwwwww,
    '2005-10-01': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwmwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww, '2006-01-09': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwmwwwwwwwwwwwwwww,
    '2006-04-19': wwwwwwwmmmmmwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww, '2006-07-28': wwwwwwwwwwwwwwwwwwwmwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwvvvvwwwwwwwwwwwwwwww,
    '2006-11-05': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwvvwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww, '2007-02-13': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwvvvvvvwwwwwwwwwwwwwwwwwwwwwvvvvvvvvvvvvvvwwwwwwwwwwwwwwwwwwwwwwwwwwwwww,
    '2007-05-24': wvvvwwwwwwwwwwwwwwwwwwwwvvvvvvvvvwwwwwwwwwwwwwwwwwwwwwwwwvvvvwwwwwwwwwwwwwwwwvvvvvwvvvvvwwwwwwwwwwww, '2007-09-01': wwvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvwwwwwwww,
    '2007-12-10': wwwwwwwwwwwvvvvvwvvwwwwwwwwwwwwwwwwwwwwvvvvvvvvwvvvwvvvvvvvvvwwwwvvvvvvvvwwwvvvvvvvvvvvvvvvvvvvvvvvv, '2008-03-19': vvvvwwwwwwwwwwwwwwvvvvvvvvvvvvwwwwwwwwvvvvvvvvvvvvvvvvvvwwwwwwwwwvwwvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvv,
    '2008-06-27': vvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvwvvvvvvvvvvvvvvvvvv, '2008-10-05': vvvvvvwvwvwwvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvv,
    '2009-01-13': vvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvwwwwwwwwwwvwwwvvvvvvwwwwwww, '2009-04-23': wwwwvvwwvvvvvvwwwwwwwwwwwwwwwwwwwvvvwwwwwwwwwwwwwwwwwvwvvvvvwwvwvvvwwvvvwwwwwwwwwvvvvvvvwvvvwwvwwwww,
    '2009-08-01': wwvvvvvvvvvvvvvwvvvvvvvvvvvvvvvwvvvvwvvwwwvvvvvvvwwwwwwwwwwwwwwwwvvvvvvwvvwvvwvwwwwwwwwwwwwwwwwwvvvv, '2009-11-09': wwwwwwwwwwwwwwwwwwwwwwwvvvvvvvwwvwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww,
    '2010-02-17': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwvwwwwwwwwwww, '2010-05-28': wwwwwwwwwvwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww,
    '2010-09-05': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww, '2010-12-14': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwmmmmmmmmwwwwwwwwmmmmmmiimmmmmmmmwwwwmwm,
    '2011-03-24': mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmwwwwwwwwwwwwwwwwwwmmmmmmmmmmwwwwwwwmmmmmmwwwwwwwwwwww, '2011-07-02': wwwwwwwwwwwwwwwmmmmwwwwwwmmmmmmmmmmmmmmwwwwwwwwmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmimmmiiiimmmmmmmmmmmmmm,
    '2011-10-10': mmmmmmmimmiiiimmmmmmmmmiiiiiiiiiiiiimmmmmmmmmmmmmmmmmiiiimmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm, '2012-01-18': mimmmmmmmmmmmmmmmmwmmwwmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmwmmmwwmmmmmmmmmmmmmmmwwwwwwwwwmmmmmmimmmmm,
    '2012-04-27': mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmimmmmmmmimmmmmmmwwwwmmmmmmiiiiiiiiiiiiimimmmwwwwmmmmmmmmimmm, '2012-08-05': mmmmmmmmmmmmwwwwwwwmmmmmmmmmmmmmmmmmmmmmmwwmmmmmmmmmmmmmmmmmmmwwmmmmmmmmmmmmimimmmmmmmmmwwwwwwwmmmmm,
    '2012-11-13': mmmmmmmmmmmmmmmmmmwwwwwwwwmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmiiiiiimmmmmmmmmmmwwwwwwwmmmmmmwmmmmwwwwmmmmm, '2013-02-21': mmwwwwwmmmmmmmmmmmmmmmmmmmmmmmwwwwwwmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmiiiimmmmmmmmiiimmmmmmmmmmmmmmmmm,
    '2013-06-01': mmmmmmmmwwwwmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmimmmmmmmmmmmmmmmmmmmmww, '2013-09-09': wwwwwwwwwmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmiiiiiiimmmmmmmimmmiiiiiiiiimmmmmmmmmmmmmmmmmmiiiiiiiiimi,
    '2013-12-18': immmmmmmmmmmmmiiiiiiiiiiiimmmmmmmmmmmmmmmiiiiiiiiiiiiiiiiiiiimmiiiiiiiiiiiiiimmmmmmimmmmmmmmiiiiiiim, '2014-03-28': mmmiiiiimmmmmmmmmiiiiiiiimmmmmmmmmmmmmmmmiiiiiiiimmmmmmmmmmmmmmmmmmmmmmmiiiiiimmmmmmmmwwwmmmmmmiiiii,
    '2014-07-06': iiiiiimmmmwwwwwwwmmmmmmmiiiiimmmmmmmmmmmmmmmmmmmmmimmmmmmmmmmmiiiiiiimmmmmmmmmmmmiiiiiiimmmmmmmmmmmm, '2014-10-14': mmmmiiiiiiiiiiimmmmmmmmmmmmmmmiiiiiiiiiiimiiiiiiiimimmmmmmmmiiiiiiiiiiimmmmmmmmmmmmmmmimmmiimmmmmmmm,
    '2015-01-22': mmmmmiiiimmmmimmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmiiimiiiimmmmmmmmm, '2015-05-02': mmmmmmiiiiiimmmmmmmmmmmwwwwwwwmmmmmmmmmmmmmmmmmimmmimmmmmmmmmmmmmmmmmmmmmmmmmwmwwwwwwmmmmmmmmmmmmmmm,
    '2015-08-10': mmmwwwwwwmmmmmmmmmmmwwwwwwwwwwwwwmwwmmmmmmmmmmmmmmmmmmwwwwwwwwwwwmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm, '2015-11-18': mmmmmmmmmwwwwwwwwwwwmmmmmmmmmmmmmmmmmmmmmmwwwwwwwwwmmmmmmwmwwwwwmwwmmmmmmmwwwmmmmmmmmmmmmmmwwwwwwwww,
    '2016-02-26': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwmmmmmmmmmwwwwwwwwwwwwwwwwwwwwwwwwwwmmmmmmmmwwwwwwwwwwwwww, '2016-06-05': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwmmmmmmmwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwmwwwmwwwwwwwww,
    '2016-09-13': wwwwwwwwwwwwwwwwwwwwwwwmmmmmwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwvvvvwwwvvwww, '2016-12-22': wwwwwwwwww,
    '2019-09-07': wvvwvwvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvwvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvv, '2019-12-16': vvvvvvvwwvvwvvvvvvvvvvvwwwwvvvvvvvvvvvvvwwwwwwwwwvvvvvvvvvvvvvvvvvvvwvvvvvvvvvvvvvvvvvvvvvvvwwwwwvvw,
    '2020-03-25': wvvvvvvvvvwwwwwwvwwwvvvvwvvvwvwvwvvwwwwvwwwvvwvvwwvvwwwvwwwwwwwvvwwwwwwwwwwwwwwwwwwwwwwvvvvvwvwwwwww, '2020-07-03': wwwwvvwwwvwwwwwvwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwvwwwwwwwwvwwvvwwwwwwwwwwwwwwwwwwwwwwwww,
    '2020-10-11': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwmmmmmmmmwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww, '2021-01-19': wwwwwwwwwwwwwwwwwwwwwwwwwvvvvvwvwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww,
    '2021-04-29': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww, '2021-08-07': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwmmmmwwwwwwwwwwwwwwwwwwwmwwwwwwwwwwwwwwwwwwwwwwwwwwmmmmmmwwwwwwwwwwwwww,
    '2021-11-15': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwmmmmmmmmmmmmmmwwwwwwwwmwwwwwmmmmmmmwwwwwwwmmmmmmmmmmmmmmmmmmmmmwwwwww, '2022-02-23': wwwwwwwmmmmmmmmmmmmmmmmwwwwmmmmmmimiimmmmmmmmmmwwwmmmmmiiiiiiiimmmmmmmmmmmmmmmmiiiiiiiiiiiimmmmmmmmm,
    '2022-06-03': mmmwmmmmmmmimiimmmmmmmmmmwwwmmmmmmmmmiiiiiiiiimmmmmmmmmwwwwwmmmmmmmmmmmmmmmmmmmwmmmmmmimmmmmmmmmmmmm, '2022-09-11': iiimmmmmmmmmmmmmmmmmmiiiiiiiiimmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmiiimim,
    '2022-12-20': mmmmmmmiiiiimmmmmiiiiiiiiiiiiiiiiiiiimmmmmmmmmmmiiiiiiiiiiiiiiiimmiiiiiiiiiiiiiiiimmmmmmmmiiimiiiiim, '2023-03-30': mmmmmmmmmmmmmiiiiiiimmimmmmmmiiiiiiiiiiiiiiimmmmmiiiiiiiiiiiiiiiiiiiiiiiiiiimiiiiiiiiiiiiiiiiiiiiiii,
    '2023-07-08': iiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiimiiimmmmmmmmmmmmmmiiiiiimmmmmiiiiiiii, '2023-09-28': miiiiiiiiiiiiiimmmmmmmmmmmmmmmmmmmiiiiimmmmmmmmmmmmmmiiiiiiiiiiiimmmmmmmmmmmmimmmiiiiiiiimmmmmmmmmmm,
    '2024-01-06': iiiiiiiiiiiiiiiiiiiiimmmmmmmiiiiiiiiiiiiiiiimmiiiiiiiiiimmmmmmmmmmmmmmmmiiiiiiiiiiiimmmmmmmmmmmmmiii, '2024-04-15': iiiiiiiiiiiiimmmmmiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiii,
    '2024-07-24': iiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiii}
  disturbed: {'2000-02-12T11:00:00': 2, '2000-02-12T14:00:00': 1, '2000-02-12T16:00:00': 4, '2000-04-06T19:00:00': 26, '2000-04-07T22:00:00': 1,
    '2000-05-24T03:00:00': 11, '2000-07-15T20:00:00': 32, '2000-08-11T06:00:00': 1, '2000-08-12T06:00:00': 17, '2000-09-17T22:00:00': 11,
    '2000-10-04T16:00:00': 11, '2000-10-05T04:00:00': 22, '2000-10-14T14:00:00': 3, '2000-10-29T01:00:00': 9, '2000-11-06T19:00:00': 16,
    '2000-11-29T10:00:00': 4, '2001-03-19T21:00:00': 1, '2001-03-20T05:00:00': 19, '2001-03-31T05:00:00': 36, '2001-04-02T03:00:00': 2,
    '2001-04-11T18:00:00': 23, '2001-04-18T05:00:00': 4, '2001-04-22T15:00:00': 1, '2001-08-17T21:00:00': 1, '2001-09-26T01:00:00': 1,
    '2001-10-01T05:00:00': 12, '2001-10-02T12:00:00': 2, '2001-10-03T09:00:00': 15, '2001-10-21T19:00:00': 42, '2001-10-28T06:00:00': 17,
    '2001-11-01T10:00:00': 2, '2001-11-06T02:00:00': 35, '2001-11-07T15:00:00': 1, '2001-11-24T11:00:00': 26, '2002-03-24T09:00:00': 1,
    '2002-04-18T04:00:00': 19, '2002-04-19T16:00:00': 8, '2002-04-20T04:00:00': 13, '2002-04-20T18:00:00': 1, '2002-05-11T18:00:00': 3,
    '2002-05-23T17:00:00': 2, '2002-05-23T21:00:00': 1, '2002-08-02T05:00:00': 1, '2002-08-21T01:00:00': 3, '2002-08-21T05:00:00': 3,
    '2002-09-04T05:00:00': 3, '2002-09-07T18:00:00': 15, '2002-10-01T11:00:00': 30, '2002-10-03T18:00:00': 20, '2002-10-05T15:00:00': 1,
    '2002-10-07T06:00:00': 2, '2002-10-07T21:00:00': 1, '2002-10-08T03:00:00': 2, '2002-10-14T13:00:00': 1, '2002-11-21T07:00:00': 5,
    '2002-11-21T13:00:00': 1, '2003-05-29T22:00:00': 6, '2003-06-18T07:00:00': 5, '2003-07-12T05:00:00': 1, '2003-08-18T07:00:00': 20,
    '2003-10-29T07:00:00': 6, '2003-10-29T15:00:00': 26, '2003-10-30T18:00:00': 17, '2003-11-20T13:00:00': 29, '2004-01-22T13:00:00': 2,
    '2004-01-22T16:00:00': 3, '2004-04-03T23:00:00': 2, '2004-07-25T04:00:00': 18, '2004-07-27T02:00:00': 1, '2004-07-27T06:00:00': 17,
    '2004-08-30T20:00:00': 4, '2004-11-07T23:00:00': 34, '2004-11-09T13:00:00': 36, '2004-11-11T04:00:00': 3, '2005-01-18T08:00:00': 1,
    '2005-05-08T17:00:00': 4, '2005-05-15T07:00:00': 15, '2005-05-15T23:00:00': 1, '2005-05-16T01:00:00': 1, '2005-05-30T11:00:00': 4,
    '2005-05-30T18:00:00': 2, '2005-06-12T22:00:00': 3, '2005-08-24T10:00:00': 16, '2005-08-31T17:00:00': 6, '2005-09-11T07:00:00': 8,
    '2006-12-15T00:00:00': 12, '2011-08-06T02:00:00': 2, '2011-09-26T21:00:00': 4, '2011-10-25T00:00:00': 9, '2012-03-09T07:00:00': 11,
    '2012-04-23T23:00:00': 7, '2012-07-15T09:00:00': 26, '2012-10-01T02:00:00': 6, '2012-10-09T01:00:00': 1, '2012-10-09T05:00:00': 2,
    '2012-10-09T08:00:00': 2, '2012-11-14T05:00:00': 4, '2013-03-17T19:00:00': 5, '2013-06-01T04:00:00': 6, '2013-06-29T01:00:00': 2,
    '2013-06-29T05:00:00': 2, '2013-06-29T08:00:00': 1, '2014-02-19T07:00:00': 2, '2015-01-07T10:00:00': 5, '2015-03-17T15:00:00': 20,
    '2015-06-22T20:00:00': 2, '2015-06-23T01:00:00': 17, '2015-08-27T19:00:00': 3, '2015-08-28T08:00:00': 2, '2015-09-09T09:00:00': 1,
    '2015-09-09T11:00:00': 2, '2015-10-07T09:00:00': 1, '2015-10-07T18:00:00': 6, '2015-12-20T17:00:00': 19, '2015-12-31T23:00:00': 4,
    '2016-01-20T16:00:00': 1, '2016-10-13T16:00:00': 3, '2016-10-13T22:00:00': 3, '2021-11-04T12:00:00': 2, '2023-02-27T09:00:00': 1,
    '2023-02-27T11:00:00': 3, '2023-02-27T17:00:00': 1, '2023-02-27T21:00:00': 3, '2023-02-28T01:00:00': 1, '2023-03-23T22:00:00': 13,
    '2023-04-23T19:00:00': 20, '2023-11-05T16:00:00': 19, '2023-12-01T12:00:00': 2, '2023-12-02T01:00:00': 1, '2024-03-03T18:00:00': 3,
    '2024-03-24T16:00:00': 7, '2024-04-19T18:00:00': 3, '2024-05-10T19:00:00': 44, '2024-06-28T12:00:00': 1, '2024-08-04T17:00:00': 1,
    '2024-08-12T05:00:00': 20}
  maps: {}
