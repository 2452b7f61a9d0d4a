/* Medians and percentiles. */
#include "tests/support/support.h"

#include "base/statistics.h"

TEST(a_median_is_the_middle_number_or_the_mean_of_the_middle_two)
{
    check_near("of one", median((double[]){7}, 1), 7, 0, 0);
    check_near("of two", median((double[]){9, 2}, 2), 5.5, 0, 0);
    check_near("of three", median((double[]){100, 1, 3}, 3), 3, 0, 0);
    check_near("of six", median((double[]){8, 1000, 1, 4, 2, 16}, 6), 6, 0, 0);
}

/* By the nearest rank: the share of the count, rounded up. */
TEST(a_percentile_is_the_least_that_so_many_do_not_exceed)
{
    static const double cases[][2] = {{0, 15},   {0.05, 15}, {0.3, 20},
                                      {0.4, 20}, {0.5, 35},  {1, 50}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_near("percentile", percentile((double[]){40, 15, 50, 35, 20}, 5, cases[i][0]),
                   cases[i][1], 0, 0);
    assert_int_equal(percentile_index(2, 0.5), 0);
    assert_int_equal(percentile_index(31, 0.5), 15);
    /* 0.07 times 100 is a little over 7 in floating point. */
    assert_int_equal(percentile_index(100, 0.07), 6);
}

RUN_TESTS(T(a_median_is_the_middle_number_or_the_mean_of_the_middle_two),
          T(a_percentile_is_the_least_that_so_many_do_not_exceed))
