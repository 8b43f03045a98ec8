import numpy as np
import pytest

from ionoscore.scoring.intervals import RESAMPLES, _draws, block_starts, day_interval, frame_interval

START = np.datetime64("2001-01-01")
TRIALS = 2000


def days_of(*lengths):
    """Periods of these lengths, years apart."""
    return np.concatenate([START + 1500 * place + np.arange(length) for place, length in enumerate(lengths)])


def autocorrelated(days, trials):
    """(trials, days) of unit variance, with a correlation of 0.6 from one calendar day to the next."""
    series = np.random.default_rng(1).standard_normal((len(days), trials))
    for day, kept in enumerate(0.6 ** np.diff(days).astype(float), start=1):
        series[day] = kept * series[day - 1] + np.sqrt(1 - kept**2) * series[day]
    return series.T


@pytest.mark.parametrize("skewed", [False, True], ids=["normal", "lognormal"])
@pytest.mark.parametrize("periods", [(29,), (12, 9, 8), (60,), (1362,), (362, 363, 637)], ids=str)
def test_interval_covers_the_true_mean_of_autocorrelated_errors(periods, skewed):
    days = days_of(*periods)
    errors = autocorrelated(days, TRIALS)
    errors, truth = (np.exp(errors / 2), np.exp(1 / 8)) if skewed else (errors, 0)
    intervals = [day_interval(days, 144 * series, np.full(len(days), 144)) for series in errors]
    coverage = np.mean([each.low <= truth <= each.high for each in intervals])
    print(f"coverage {coverage:.1%}")
    assert 0.90 <= coverage <= 0.99


def test_margin_equals_a_plain_loop_over_resamples():
    rng = np.random.default_rng(0)
    days, counts = days_of(40, 25), rng.integers(12, 145, 65)
    sums = counts * rng.gamma(4, size=65)
    blocks = np.split(np.arange(65), block_starts(days)[1:])

    def estimate(chosen):
        size = sum(counts[block].sum() for block in chosen)
        mean = sum(sums[block].sum() for block in chosen) / size
        return mean, sum((sums[block].sum() - mean * counts[block].sum()) ** 2 for block in chosen), size

    mean, scatter, size = estimate(blocks)
    error, statistics = np.sqrt(scatter) / size, []
    for times in _draws(len(blocks)).T.astype(int):
        other, other_scatter, size = estimate([block for block, n in zip(blocks, times, strict=True) for _ in range(n)])
        statistics.append(abs(other - mean) * size / np.sqrt(max(other_scatter, scatter / 10)))
    statistics.sort()
    interval = day_interval(days, sums, counts)
    assert (interval.mean, interval.margin) == pytest.approx((mean, error * statistics[RESAMPLES * 95 // 100]))


def test_no_block_spans_two_periods():
    days = days_of(12, 9, 8)
    assert [len(block) for block in np.split(days, block_starts(days)[1:])] == [6, 6, 4, 5, 8]


def test_days_with_short_gaps_between_them_still_share_blocks():
    assert len(block_starts(START + 2 * np.arange(36))) == 6


def test_too_few_blocks_claim_nothing():
    interval = day_interval(days_of(20), np.arange(20) + 100, np.ones(20))
    assert (interval.mean, interval.low, interval.high, interval.excludes_zero) == (109.5, None, None, None)


def test_one_odd_block_does_not_hide_a_difference_that_every_block_shows():
    assert day_interval(days_of(30), np.repeat([3, 3.1, 2.9, 3.05, 1], 6), np.ones(30)).excludes_zero


def test_equal_forecasts_cannot_be_told_apart():
    assert day_interval(days_of(29), np.zeros(29), np.ones(29)).excludes_zero is False


def test_slice_counts_only_its_own_frames_and_days():
    issue_times = np.datetime64("2001-01-01T00", "s") + np.timedelta64(2, "h") * np.arange(12 * 60)
    values = np.random.default_rng(0).random((len(issue_times), 12))
    mask = np.zeros(values.shape, bool)
    mask[:100, 3] = True
    assert frame_interval(issue_times, values).margin > 0
    interval = frame_interval(issue_times, values, mask)
    assert (interval.mean, interval.margin) == (pytest.approx(values[mask].mean()), None)
