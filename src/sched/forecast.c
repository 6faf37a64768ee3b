#include "sched/forecast.h"

/* What starting CUDA and leaving it add to a process. */
static const double GPU_START_SECONDS = 0.19, GPU_EXIT_SECONDS = 0.08;

/* Folders are often sorted by kind, so the latest files say most about the next. */
static const double RECENT_FILES = 128;

/* One light file among skipped ones is too little to go by. Either of these is enough. */
enum { ENOUGH_SAMPLES = 4 };
static const double ENOUGH_SECONDS = 0.03;

/* The estimates count for this much measured time, so that a cold first file misleads little. */
static const double ESTIMATES_WEIGHT = 0.1;

static void remember(Forecast *forecast, const Cost *cost, size_t claimed)
{
    /* Files that were skipped, or failed, count here alone: they cost nothing. */
    if (claimed > forecast->claimed) {
        forecast->recent_files += (double)(claimed - forecast->claimed);
        forecast->claimed = claimed;
    }
    if (cost_favours_gpu(cost)) {
        forecast->samples++;
        forecast->recent_movable += cost->movable;
        forecast->recent_overhead += cost->on_lane;
    }
    if (forecast->recent_files > RECENT_FILES) {
        double kept = RECENT_FILES / forecast->recent_files;
        forecast->recent_files *= kept;
        forecast->recent_movable *= kept;
        forecast->recent_overhead *= kept;
    }
}

/* The time by which the lanes would shorten the rest of the run, this file included. */
static double saving(const Forecast *forecast, size_t left)
{
    double correction =
        (forecast->measured + ESTIMATES_WEIGHT) / (forecast->estimated + ESTIMATES_WEIGHT);
    double recent = forecast->recent_movable * correction - forecast->recent_overhead;
    double files_left = (double)(left + 1);
    return recent / forecast->recent_files * files_left / forecast->workers;
}

bool forecast_pays(double seconds_saved)
{
    return seconds_saved > GPU_START_SECONDS + GPU_EXIT_SECONDS;
}

bool forecast_add(Forecast *forecast, const Cost *cost, size_t claimed, size_t left)
{
    pthread_mutex_lock(&forecast->lock);
    remember(forecast, cost, claimed);
    bool informed =
        forecast->samples >= ENOUGH_SAMPLES || forecast->recent_movable >= ENOUGH_SECONDS;
    bool pays = informed && forecast_pays(saving(forecast, left));
    pthread_mutex_unlock(&forecast->lock);
    return pays;
}

void forecast_correct(Forecast *forecast, double estimated, double measured)
{
    pthread_mutex_lock(&forecast->lock);
    forecast->estimated += estimated;
    forecast->measured += measured;
    pthread_mutex_unlock(&forecast->lock);
}
