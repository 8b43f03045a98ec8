# The labels are frozen from OMNI as of October 2025. The maps and the fingerprint are not frozen.
name: reconstructed
correct_outliers: true
maps_from: '2000-01-01'
notes: ['Maps: the International GNSS Service and its analysis centres. Indices: NASA/GSFC SPDF''s OMNI (doi:10.48322/1shr-ht18).',
  'A reconstruction of the paper''s split, fitted to its class counts: an edge may be off by a day or two. It is never ranked
    with the published data set.']
splits:
  train:
  - {first: '2000-01-01', last: '2000-12-28', product: igsg}
  - {first: '2002-01-01', last: '2007-12-28', product: igsg}
  - {first: '2009-01-01', last: '2011-12-28', product: igsg}
  - {first: '2013-01-01', last: '2015-10-28', product: igsg}
  - {first: '2017-09-09', last: '2018-12-28', product: igsg}
  - {first: '2020-10-02', last: '2023-09-26', product: igsg}
  valid:
  - {first: '2008-01-01', last: '2008-12-28', product: igsg}
  - {first: '2015-11-01', last: '2017-09-05', product: igsg}
  - {first: '2023-09-30', last: '2024-09-08', product: igsg}
  test:
  - {first: '2001-01-01', last: '2001-12-28', product: igsg}
  - {first: '2012-01-01', last: '2012-12-28', product: igsg}
  - {first: '2019-01-01', last: '2020-09-28', product: igsg}
sets:
  daily-low:
    split: test
    days:
    - {first: '2019-01-01', last: '2020-09-28'}
    without:
    - {first: '2019-06-16', last: '2019-06-16'}
  daily-descent:
    split: valid
    days:
    - {first: '2015-11-01', last: '2017-09-05'}
    without: []
  daily-high:
    split: valid
    days:
    - {first: '2023-09-30', last: '2024-09-08'}
    without: []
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
  - {time: '2017-05-28T06:00:00', dst: -132.0}
  - {time: '2017-09-08T02:00:00', dst: -132.0}
  - {time: '2018-08-26T06:00:00', dst: -175.0}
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
    '2000-10-27': iiiiiiiiiiiiiiimmmmmiiiiiiiiiiiiiiiiiimmmmmmmmmiiiiiiiiiiiiiiii, '2000-12-30': iiiiiiiiiiiiiiiiiimmmmmiiiiiiiiimiiimiiiiiimmmmmmmmmmmmmmmmmmmmmmiiiiiiiimmmmmmmiiiiiiiiiiiiiiiiiiii,
    '2001-04-09': iiimmmmmmmmiiiiiiiiiiiiiiiiimmmmmmmmmmimmmiiiiiiimmmmmmmiiiiiiiiiiiiiiiiiiiiiiiimmmmmmmmmmmmmmmmmmii, '2001-07-18': mmmmmmmmmmmmmmmmmiiiiiiiiiiiimmiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiii,
    '2001-10-26': iiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiii, '2001-12-30': iiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiii,
    '2002-04-09': iiiiiiiiiiiiiiiiiiimiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiimmmmmmmimmmmimmmmmiiiiimmmmmmmmmmiii, '2002-07-18': iiiiiiiiiiiiiiiiiimmmmmiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiimmmmmmiiiiiiiiiiiiiiiiiiiiii,
    '2002-10-26': iiiiiiiiiiiiiiiiiiiiiiiiiimmmmmmmmmmmmmmmmmmiimmiiiiiiiiiiimmmmmmmmmmmmmiiiiiiiiimmmmmmmmmmmmmmmmmmm, '2003-02-03': mmmmmmmmmmmmmmmmmmmmmwwmmmmmmmmmmmimmmmmmmmmmwwwwwmmmmiiiiiimmmmmmmmmmmmwmmmmmmmmmmiiiiimimmmmmwwwww,
    '2003-05-14': wmmmmmmmmmmmmmmmmmmmmmmmmiiiiiimmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmiiiimmmmmmmmmmmmmmmmmmmmmmmmmmmmmm, '2003-08-22': mmmmmmmmmmmmmmmmmmwmwwwwwmmmmmmmmmmmmmmmmmmmmmmmmmmwwwwwwmmmiiiiiiiiiiiiiiimwwwwwwwwwwmmmiiiiiiiiiii,
    '2003-11-30': mmmmmmmwwwwwwwwwmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmwwwwwwwwwwwmmmmmmmmmmwwwwwwwmmmmmmmmwwwwmmmm, '2004-03-09': mmmmmmmmmmmmmmmmmmmmmmmmmmmmmwwwwwwwwwwwmmmmmmmmmwwwwwwwwwwwwwwwmmmmmmmmmmmmmmmmmmmwwwwwwwwwwwwwwmmm,
    '2004-06-17': mmmmmmmmmmmwwwwwwwwwwwwwmmmmiiiiiiiiiimmmmmwwwwwwwwwmmmmiiimmmmmmmmmmmwwwwwwwwwmmmmmmmmmmmmmmmmmwwww, '2004-09-25': wwwwwwwwwwwwwwwwwwwwwwwwwmmmmmmmmmmmmmmmmmmmmmmwwwwmmmmwwwmmmmmmmmmmmwwwwwwwwwwwwwwwwwwwwwwwwwmwwwww,
    '2005-01-03': wwwwwwwwwwmmmmmmmmmwwwwwwwwwwwwwwwwmmmmmmmmmmmmwwwwwwwwwwwwwwwwwwwmmmmmmmmwwwwwwwwwwwwwwwwwwwwwwwwww, '2005-04-13': wwwwwwwwwwwwwwwwmmmmmmmmmmmmmmmmmmwwwwwwwwwwwwwwwwwwwmmmmmmmmwwwmwwwwwwwwwwwwwmmmmmmmmmmmwwwwwwwwwww,
    '2005-07-22': wwwwwwwmmmmmmmmwwwwwwwwwwwwwwmmmmmwwwwwwwwwwwwwwwmmmmmmmmmmwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww, '2005-10-30': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwmwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww,
    '2006-02-07': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwmwwwwwwwwwwwwwwwwwwwwwwmmmmmwwwwwwwwwwwwwwwww, '2006-05-18': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwmwwwwwwwww,
    '2006-08-26': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwvvvvwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww, '2006-12-04': wwwwwwwwwwwwwwwwvvwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww,
    '2007-03-14': vvvvvvwwwwwwwwwwwwwwwwwwwwwvvvvvvvvvvvvvvwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwvvvwwwwwwwwwwwwwwwwwwwwvvvvv, '2007-06-22': vvvvwwwwwwwwwwwwwwwwwwwwwwwwvvvvwwwwwwwwwwwwwwwwvvvvvwvvvvvwwwwwwwwwwwwwwvvvvvvvvvvvvvvvvvvvvvvvvvvv,
    '2007-09-30': vvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvwwwwwwwwwwwwwwwwwwwvvvvvwvv, '2007-12-30': wwwwwwwwwwwwwwwwwwwvvvvvvvvwvvvwvvvvvvvvvwwwwvvvvvvvvwwwvvvvvvvvvvvvvvvvvvvvvvvvvvvvwwwwwwwwwwwwwwvv,
    '2008-04-08': vvvvvvvvvvwwwwwwwwvvvvvvvvvvvvvvvvvvwwwwwwwwwvwwvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvv, '2008-07-17': vvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvwvvvvvvvvvvvvvvvvvvvvvvvvwvwvwwvvvvvvvv,
    '2008-10-25': vvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvv, '2008-12-30': vvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvwwwwwwwwwwvww,
    '2009-04-09': wvvvvvvwwwwwwwwwwwvvwwvvvvvvwwwwwwwwwwwwwwwwwwwvvvwwwwwwwwwwwwwwwwwvwvvvvvwwvwvvvwwvvvwwwwwwwwwvvvvv, '2009-07-18': vvwvvvwwvwwwwwwwvvvvvvvvvvvvvwvvvvvvvvvvvvvvvwvvvvwvvwwwvvvvvvvwwwwwwwwwwwwwwwwvvvvvvwvvwvvwvwwwwwww,
    '2009-10-26': wwwwwwwwwwvvvvwwwwwwwwwwwwwwwwwwwwwwwvvvvvvvwwvwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww, '2010-02-03': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww,
    '2010-05-14': wwvwwwwwwwwwwwwwwwwwwwwvwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww, '2010-08-22': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww,
    '2010-11-30': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwmmmmmmmmwwwwwwwwmmmmmmiim, '2011-03-10': mmmmmmmwwwwmwmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmwwwwwwwwwwwwwwwwwwmmmmmmmmmmwwwwwwwmmmm,
    '2011-06-18': mmwwwwwwwwwwwwwwwwwwwwwwwwwwwmmmmwwwwwwmmmmmmmmmmmmmmwwwwwwwwmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmimmmiiii, '2011-09-26': mmmmmmmmmmmmmmmmmmmmmimmiiiimmmmmmmmmiiiiiiiiiiiiimmmmmmmmmmmmmmmmmiiiimmmmmmmmmmmmmmmmmmmmmmm,
    '2011-12-30': mmmmmmmmmmmmmmmmmmmmimmmmmmmmmmmmmmmmwmmwwmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmwmmmwwmmmmmmmmmmmmmmmww, '2012-04-08': wwwwwwwmmmmmmimmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmimmmmmmmimmmmmmmwwwwmmmmmmiiiiiiiiiiiiimi,
    '2012-07-17': mmmwwwwmmmmmmmmimmmmmmmmmmmmmmmwwwwwwwmmmmmmmmmmmmmmmmmmmmmmwwmmmmmmmmmmmmmmmmmmmwwmmmmmmmmmmmmimimm, '2012-10-25': mmmmmmmwwwwwwwmmmmmmmmmmmmmmmmmmmmmmmwwwwwwwwmmmmmmmmmmmmmmmmmmmm,
    '2012-12-30': mmmmmmmmmiiiiiimmmmmmmmmmmwwwwwwwmmmmmmwmmmmwwwwmmmmmmmwwwwwmmmmmmmmmmmmmmmmmmmmmmmwwwwwwmmmmmmmmmmm, '2013-04-09': mmmmmmmmmmmmmmmmmmmmmiiiimmmmmmmmiiimmmmmmmmmmmmmmmmmmmmmmmmmwwwwmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm,
    '2013-07-18': mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmimmmmmmmmmmmmmmmmmmmmwwwwwwwwwwwmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmiii, '2013-10-26': iiiimmmmmmmimmmiiiiiiiiimmmmmmmmmmmmmmmmmmiiiiiiiiimiimmmmmmmmmmmmmiiiiiiiiiiiimmmmmmmmmmmmmmmiiiiii,
    '2014-02-03': iiiiiiiiiiiiiimmiiiiiiiiiiiiiimmmmmmimmmmmmmmiiiiiiimmmmiiiiimmmmmmmmmiiiiiiiimmmmmmmmmmmmmmmmiiiiii, '2014-05-14': iimmmmmmmmmmmmmmmmmmmmmmmiiiiiimmmmmmmmwwwmmmmmmiiiiiiiiiiimmmmwwwwwwwmmmmmmmiiiiimmmmmmmmmmmmmmmmmm,
    '2014-08-22': mmmimmmmmmmmmmmiiiiiiimmmmmmmmmmmmiiiiiiimmmmmmmmmmmmmmmmiiiiiiiiiiimmmmmmmmmmmmmmmiiiiiiiiiiimiiiii, '2014-11-30': iiimimmmmmmmmiiiiiiiiiiimmmmmmmmmmmmmmmimmmiimmmmmmmmmmmmmiiiimmmmimmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm,
    '2015-03-10': mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmiiimiiiimmmmmmmmmmmmmmmiiiiiimmmmmmmmmmmwwwwwwwmmmmmmmmmmmmmmmmm, '2015-06-18': immmimmmmmmmmmmmmmmmmmmmmmmmmmwmwwwwwwmmmmmmmmmmmmmmmmmmwwwwwwmmmmmmmmmmmwwwwwwwwwwwwwmwwmmmmmmmmmmm,
    '2015-09-26': mmmmmmmwwwwwwwwwwwmmmmmmmmmmmmmmm, '2015-10-30': mmmmmmmmmmmmmmmmmmmmmmmmmmmmwwwwwwwwwwwmmmmmmmmmmmmmmmmmmmmmmwwwwwwwwwmmmmmmwmwwwwwmwwmmmmmmmwwwmmmm,
    '2016-02-07': mmmmmmmmmmwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwmmmmmmmmmwwwwwwwwwwwwwwwwwwwwwwwwwwmmm, '2016-05-17': mmmmmwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwmmmmmmmwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww,
    '2016-08-25': wwwwwmwwwmwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwmmmmmwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww, '2016-12-03': wwwwwwwvvvvwwwvvwwwwwwwwwwwwwwwwvwvvvvwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwvwvvv,
    '2017-03-13': vvvvvvwwwwwwwwwwwwwmmmwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwvwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww, '2017-06-21': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwvwwwwwwwwwwwwwwwwwwwmmim,
    '2017-09-07': mmmmwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwvvvvvwvwwwwwwwwwwwwwwwwwwvvvvvvvvwwwwwwwwwwwwwwwvwvvvvvvvvvvvwvvvv, '2017-12-16': vvvvwwwwwwvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvwwwwwwwwwwwwvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvv,
    '2018-03-26': vvvvvvvvvvvvvvvvvwwvwvvwwwwwwwwwvwwwvvvvvvwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwvwwwwwwwwwwwwwwwwwwwwwwvw, '2018-07-04': wwwwwwwwwwwwwwwwwwwvvvvvvvwwwwwwwwwwwwvvvwwvvvvvvvwwwwwwwvvvvvvvvvvvvwwwvvvvvvvvvvvvvvvvvwvvvvvvvvvw,
    '2018-10-12': wwwvvvvvvwwwvvvvvvvvvvvvvvvvvvvvvvvvwwvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvv, '2018-12-30': vvvwwvvvvvvvvvvvvvvvvvvvvwwwwwwwvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvwwvwvwvvvvvvvvvwwwwwwvvvvvvvwwwwwww,
    '2019-04-09': wwwwwwwwwwwwvwvwvvvvvvvwwwwwwwwwwwwwwwwwvwvvvvvvvvwwwwwwwwwwwwwwwvwvvvvwvvvvwwwvwvvwvvvvvvvvwvvvvvvv, '2019-07-18': vvvvvvvwvvvvvvvvvvwwvwvvvvvvvvvvvvvvvvvvvvvvvvvvvvvwvvwvwvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvv,
    '2019-10-26': vvvvvwvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvwwvvwvvvvvvvvvvvwwwwvvvvvvvvvvvvvwwwwwwwww, '2020-02-03': vvvvvvvvvvvvvvvvvvvwvvvvvvvvvvvvvvvvvvvvvvvwwwwwvvwwvvvvvvvvvwwwwwwvwwwvvvvwvvvwvwvwvvwwwwvwwwvvwvvw,
    '2020-05-13': wvvwwwvwwwwwwwvvwwwwwwwwwwwwwwwwwwwwwwvvvvvwvwwwwwwwwwwvvwwwvwwwwwvwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww, '2020-08-21': wwwwwwwwwwwwvwwwwwwwwvwwvvwwwwwwwwwwwww,
    '2020-09-30': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwmmmmmmmmwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww, '2021-01-08': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwvvvvvwvwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww,
    '2021-04-18': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww, '2021-07-27': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwmmmmwwwwwwwwwwwwwwwwwwwmwwwwwwwwwwwwwwwwwwwwwwwwwwmmmmmmwww,
    '2021-11-04': wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwmmmmmmmmmmmmmmwwwwwwwwmwwwwwmmmmmmmwwwwwwwmmmmmmmmmmmmmmmm, '2022-02-12': mmmmmwwwwwwwwwwwwwmmmmmmmmmmmmmmmmwwwwmmmmmmimiimmmmmmmmmmwwwmmmmmiiiiiiiimmmmmmmmmmmmmmmmiiiiiiiiii,
    '2022-05-23': iimmmmmmmmmmmmwmmmmmmmimiimmmmmmmmmmwwwmmmmmmmmmiiiiiiiiimmmmmmmmmwwwwwmmmmmmmmmmmmmmmmmmmwmmmmmmimm, '2022-08-31': mmmmmmmmmmmiiimmmmmmmmmmmmmmmmmmiiiiiiiiimmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm,
    '2022-12-09': mmmmmiiimimmmmmmmmiiiiimmmmmiiiiiiiiiiiiiiiiiiiimmmmmmmmmmmiiiiiiiiiiiiiiiimmiiiiiiiiiiiiiiiimmmmmmm, '2023-03-19': miiimiiiiimmmmmmmmmmmmmmiiiiiiimmimmmmmmiiiiiiiiiiiiiiimmmmmiiiiiiiiiiiiiiiiiiiiiiiiiiimiiiiiiiiiiii,
    '2023-06-27': iiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiiimiiimmmmmmmmmmmmmmiiiiiimmmmmiiiiiiiii, '2023-09-28': miiiiiiiiiiiiiimmmmmmmmmmmmmmmmmmmiiiiimmmmmmmmmmmmmmiiiiiiiiiiiimmmmmmmmmmmmimmmiiiiiiiimmmmmmmmmmm,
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
    '2016-01-20T16:00:00': 1, '2016-10-13T16:00:00': 3, '2016-10-13T22:00:00': 3, '2017-05-28T04:00:00': 7, '2017-09-08T00:00:00': 8,
    '2017-09-08T13:00:00': 8, '2017-09-08T22:00:00': 2, '2018-08-26T03:00:00': 10, '2021-11-04T12:00:00': 2, '2023-02-27T09:00:00': 1,
    '2023-02-27T11:00:00': 3, '2023-02-27T17:00:00': 1, '2023-02-27T21:00:00': 3, '2023-02-28T01:00:00': 1, '2023-03-23T22:00:00': 13,
    '2023-04-23T19:00:00': 20, '2023-11-05T16:00:00': 19, '2023-12-01T12:00:00': 2, '2023-12-02T01:00:00': 1, '2024-03-03T18:00:00': 3,
    '2024-03-24T16:00:00': 7, '2024-04-19T18:00:00': 3, '2024-05-10T19:00:00': 44, '2024-06-28T12:00:00': 1, '2024-08-04T17:00:00': 1,
    '2024-08-12T05:00:00': 20}
  maps: {}
