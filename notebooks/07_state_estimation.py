# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: kernelspec,jupytext,-jupytext.text_representation.jupytext_version
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 07 · Estimating the state
#
# A weather centre does not much care what the air was doing last Tuesday. It needs the winds and
# temperatures of this morning, so that it can forecast tomorrow. Readings arrive every few hours,
# and they cover only a part of the atmosphere. **What is the system doing now, including the parts
# that nobody measured?**
#
# We shall answer that twice for Lorenz's model: once in full, and once with the Gaussian short cut
# that much practical forecasting takes. Then we close this part of the course by testing the five
# conclusions of Vukicevic and Posselt's talk, "the slides" from here on.
#
# You will learn
#
# - how a filter alternates between forecasting and reading;
# - to write one cycle of a Gaussian filter in a few lines;
# - what that filter loses when the forecast is curved;
# - how far each of the five conclusions holds.
#
# The lesson uses the Kalman gain of [03](03_linear_gaussian.ipynb), and Lorenz's model from
# [05](05_lorenz_one_unknown.ipynb) and [06](06_lorenz_three_unknowns.ipynb). The slides give no
# numbers, so all the settings are ours.

# %%
import numpy as np

import earthbayes as eb
from earthbayes import explorers, plots
from earthbayes.exercises import lesson07 as check
from earthbayes.experiments import conclusions, nonlinear

plots.use_style()

# %% [markdown]
# ## A moving target
#
# The **state** is all that the model needs in order to carry on: here, the three numbers
# $(x, y, z)$. We know the coefficients, and we know the starting state roughly. We read $x$ four
# times, and never see $y$ or $z$. The observation error has a standard deviation (sd) of 1, and the
# model error an sd of 0.1. For now we add no noise to the readings, so that no failure can be
# blamed on bad luck.

# %%
times = [0.4, 0.8, 1.2, 1.6]
lorenz = eb.Lorenz63(unknown=("x0", "y0", "z0"), times=times)
prior = eb.Gaussian([1, -1, 25], sd=2)

truth = lorenz.states([[1.508870, -1.531271, 25.46091]])[0]  # a row of x, y, z for each time
readings, sigma = truth[:, 0], np.hypot(1, 0.1)
problem = eb.Problem(prior, lorenz, eb.GaussianLikelihood(readings, sd=sigma))
print(truth.round(2))

# %% [markdown]
# A **filter** keeps a pdf of the present state up to date, by repeating two steps.
#
# 1. **Forecast.** Let the model carry the pdf forward to the time of the next reading.
# 2. **Analysis.** Apply Bayes' rule, with the forecast as the prior. The posterior, also called the
#    analysis, starts the next forecast.
#
# To forecast a pdf, draw many states from it and run the model on each. Here is the first forecast,
# from a round cloud of starting states.

# %%
starts = prior.sample(200_000, seed=1)
cloud = lorenz.states(starts, 0.4)[:, 0]
print(
    "At t = 0.4, mean of x, y, z:", cloud.mean(axis=0).round(1), "  sd:", cloud.std(axis=0).round(1)
)
plots.forecast_clouds({t: lorenz.states(starts, t)[:, 0] for t in (0, 0.2, 0.4)})

# %% [markdown]
# Lorenz's equations have stretched the ball and bent it into a horseshoe. Some states are heading
# round the left wing of Lorenz's butterfly, and others round the right. The dashed ellipse belongs
# to the Gaussian with the same mean and covariance. Its centre lies in the gap, where the cloud has
# no points.

# %% [markdown]
# ## Two ways to take a reading
#
# The **full filter** keeps the horseshoe. It gives each point a weight, the likelihood of the
# reading, so that points with the wrong $x$ cease to count.
#
# The **Gaussian filter** keeps only the forecast's mean $\bar{\mathbf m}$ and covariance $C_m$. A
# reading $d$ of $x$ is a linear function of the present state, so the formulas of lesson 03 apply:
#
# $$\mathbf K = \frac{\mathbf c}{c_1 + \sigma^2}, \qquad
# \bar{\mathbf m}_{\text{new}} = \bar{\mathbf m} + \mathbf K\,(d - \bar x), \qquad
# C_{\text{new}} = C_m - \mathbf K\,\mathbf c^{\mathsf T}.$$
#
# Here $\mathbf c$ is the first column of $C_m$, which holds the covariances of $x$, $y$ and $z$
# with $x$. Its first entry, $c_1$, is the variance of $x$, and $\sigma^2$ is the sum of the two
# error variances. The Kalman gain $\mathbf K$ thus passes news of $x$ to $y$ and $z$ through their
# covariances with it, and in no other way. For the next forecast, the filter runs the model on a
# fresh cloud from this new Gaussian.


# %%
def full_analysis(cloud, reading):
    weights = np.exp(-((cloud[:, 0] - reading) ** 2) / (2 * sigma**2))
    mean = np.average(cloud, axis=0, weights=weights)
    return mean, np.cov(cloud.T, aweights=weights)


def gaussian_analysis(cloud, reading):
    mean, covariance = cloud.mean(axis=0), np.cov(cloud.T)
    c = covariance[:, 0]
    gain = c / (c[0] + sigma**2)
    return mean + gain * (reading - mean[0]), covariance - np.outer(gain, c)


def report(name, mean, covariance):
    parts = zip("xyz", mean, np.sqrt(np.diag(covariance)), strict=True)
    print(f"{name:18}", *(f"  {letter} = {m:4.1f} ± {sd:.1f}" for letter, m, sd in parts))


# %% [markdown]
# The library does the same at all four times. It carries a grid of weighted states in place of
# random draws, which removes the sampling noise.

# %%
full = eb.full_filter(problem, nodes=61)
gaussian = eb.gaussian_filter(problem)

report("Full, ours", *full_analysis(cloud, readings[0]))
report("Full, library", full[0].mean(), full[0].covariance())
report("Gaussian, ours", *gaussian_analysis(cloud, readings[0]))
report("Gaussian, library", gaussian[0].analysis.mean, gaussian[0].analysis.covariance)

# %% [markdown]
# Apart from that noise, our few lines agree with the library. But the two filters do not agree with
# each other.

# %% [markdown]
# ## Where the Gaussian filter fails
#
# The true $z$ is 11.03. The full filter says 11.2 ± 1.2, from a single reading of $x$. The Gaussian
# filter says 17.7 ± 7.4, and has learnt very little about $z$. Here are both, after each reading.

# %%
pairs = {f"t = {t}": (full[k], gaussian[k].analysis) for k, t in enumerate(times)}
report("Full, t = 1.6", full[-1].mean(), full[-1].covariance())
report("Gaussian, t = 1.6", gaussian[-1].analysis.mean, gaussian[-1].analysis.covariance)
plots.state_clouds(pairs, truth, readings)

# %% [markdown]
# In the first panel the reading cuts through one arm of the horseshoe, and the full pdf is that
# small slice. The Gaussian filter has forgotten the arms. On the left one $z$ rises as $x$ falls,
# and on the right one it rises as $x$ rises, so in the covariance the two largely cancel. **A
# covariance sees only straight-line relations.** It recovers at $t$ = 0.8, but is as unsure as ever
# at 1.2. At the end its sd in $z$ is still three times the full filter's.
#
# Why use it, then? Because a grid of 61 nodes on each axis needs $61^n$ model runs for a state of
# $n$ numbers, and a weather model has millions of numbers. A mean and a covariance can be
# approximated from a modest cloud, which is the idea of the *ensemble Kalman filter*. The full pdf
# is a yardstick for small problems, and tells us what such short cuts cost.
#
# The explorer runs one cycle, with a single reading, on 20,000 weighted trajectories. As you narrow
# the prior, its centre also moves towards the truth. Predict first: which will bring the two
# filters together, a more precise reading or a narrower prior? And what if the reading comes
# sooner?

# %%
explorers.filter_cycle()

# %% [markdown]
# A precise reading does not help, for the damage was done before it arrived. A prior sd of 0.1 does
# help, and so does a reading at $t$ = 0.1. In both cases the cloud stays small enough for the model
# to be nearly linear across it. A large model error also brings the answers closer, but only by
# spoiling the better one.

# %% [markdown]
# ## One run proves little
#
# So far we have seen one truth and one set of readings. To learn what *usually* happens, we repeat
# an experiment with fresh noise, and count. Each repeat has its own **seed**, the number that
# starts the random generator. Here is a small study, run live. With Lorenz's coefficient $a$
# unknown, how often does the posterior have just one mode after each of four noisy readings?

# %%
experiment = nonlinear.LORENZ_A  # the settings of lesson 05
grid = eb.grid_posterior(experiment.problem())
unimodal = []
for seed in range(1, 21):
    steps = grid.with_likelihood(experiment.likelihood(seed=seed)).accumulate()
    unimodal.append([len(step.modes()) == 1 for step in steps])
print("20 seeds, live:   ", np.mean(unimodal, axis=0))

stored = conclusions.load("../data")
print("200 seeds, stored:", conclusions.pick(stored, "accumulation", "unimodal").loc["a"].values)

# %% [markdown]
# The two agree as well as 20 seeds allow (exercise 4). **All the results below are stored ones**,
# from longer runs of this kind. You can run any of them again by its name, as in
# `conclusions.accumulation(seeds=50)`.
#
# First, the two filters. We drew 1,000 true starting states from the prior, and gave each its own
# noisy readings. The *error* is the distance from a filter's last mean to the true state. The
# *spread* is the error that the filter itself expects, from its variances. RMS stands for root mean
# square, taken over the seeds.

# %%
conclusions.pick(stored, "state_filters", "RMS error", "RMS spread", "share closer")

# %% [markdown]
# The full pdf comes closer in 85% of the trials. Yet each filter's spread is near its error, as far
# as we can tell: a few large misses make these RMS values uncertain by up to a tenth. The Gaussian
# filter wastes information here, but on average it is honest about how little it knows.

# %% [markdown]
# ## The five conclusions
#
# The slides end with five claims, which we put in our own words. The cases `a` and `x0` are lesson
# 05's two problems, whose reading times we *chose* to show these effects. So we also try four
# **random times** between 0.2 and 2, new for each seed. A mode must stand out by 5% of the highest
# peak, and hold 1% of the probability. With one unknown there are 200 seeds, so a share has a
# standard error of at most 0.04, drawn as a bar in the figures.

# %% [markdown]
# ### 1. A nonmonotonic model can give several modes
#
# A forward model is **nonmonotonic** if its prediction both rises and falls as the unknown grows.
# Several values can then explain the same reading, and the posterior is **multimodal**. We take
# each reading by itself.

# %%
conclusions.pick(stored, "several_modes", "some reading multimodal", "every reading multimodal")

# %% [markdown]
# **It holds.** At our times every reading leaves several modes, for every seed. At random times at
# least one of the four always does, though all four do in fewer than half of the trials. The last
# rows are a control. At $t$ = 0.4 the model is still monotonic, and a second mode never appears.

# %% [markdown]
# ### 2. Model error brings out modes
#
# Now we use all four readings, and allow for more and more model error.

# %%
print(conclusions.pick(stored, "model_error", "multimodal").rename_axis(columns="model sd"))
labels = {
    "multimodal": "share with several modes",
    "two modes of 5%": "share with two of 5% or more",
}
plots.study_curves(stored, "model_error", labels, "model error sd")

# %% [markdown]
# **It holds for one unknown.** On the left, the share for $a$ climbs from 4% to 100%, since a
# forgiving likelihood lets rejected values back in. At random times it climbs only to 59%. And the
# new modes are often light. The right panel counts only those with 5% of the probability, and most
# of the effect for $a$ goes. With three unknowns, a large model error split no marginal in any of
# 20 seeds (see the last table of the lesson).

# %% [markdown]
# ### 3. Readings can accumulate to one mode
#
# This is the study that you ran. The table gives the share of seeds with a single mode.

# %%
conclusions.pick(stored, "accumulation", "unimodal").rename_axis(columns="readings")

# %% [markdown]
# **It usually holds.** Each reading has its own false modes, but all share the true one. After
# four, a single mode is left in at least 96% of the trials at our times, and in 90% at random
# times. The readings must bring different information, though. Four at the same instant have the
# same false modes, and almost never remove them.

# %% [markdown]
# ### 4. A nonmonotonic model needs more readings
#
# To compare like with like we return to the oscillator, with $\omega^2$ unknown and readings at
# random times from 2 to 8. With damping $\alpha$ = 6 the weight creeps home, and the model is
# monotonic. With $\alpha$ = 0.2 it swings. Nothing else differs.

# %%
for measure in "unimodal", "median sd":
    print(conclusions.pick(stored, "readings_needed", measure).rename_axis(columns=measure))
labels = {"unimodal": "share with one mode", "median sd": "median sd of $\\omega^2$"}
plots.study_curves(stored, "readings_needed", labels, "number of readings")

# %% [markdown]
# **It holds for uniqueness, but not for precision.** To have one mode in 95% of the trials, the
# monotonic model needs one reading and the nonmonotonic model four. But on the right the curves
# cross. After three readings the swinging weight gives an sd of 0.06, against 0.42. The sensitivity
# that makes many modes also makes each of them narrow.

# %% [markdown]
# ### 5. A Gaussian update acts like model error, and can mislead
#
# The Gaussian update of lesson 06 replaces the posterior by a Gaussian before each new reading,
# much as our filter does. Model error widens a posterior, so we look first at the width ratio: the
# final sd with Gaussian updates, over that of the full pdf. Beside it are the shares of seeds in
# which it is clearly above or below 1.

# %%
conclusions.pick(stored, "gaussian_update", "median width ratio", "above 1.2", "below 1/1.2")

# %% [markdown]
# For $a$ at our times the width more than doubles. At random times the typical change is slight,
# and now and then the update *narrows* the pdf. At the even times 0.4, 0.8, 1.2 and 1.6 it
# typically does nothing. For a linear model, our control, the ratio is 1.
#
# Does it mislead? We turn to lesson 06's problems with three unknowns. The **bias** is the average
# error of the posterior mean. There are 20 seeds at our usual truth, and 60 with truths drawn from
# the prior, so these figures are rougher.

# %%
errors = ["bias, full", "bias, Gaussian", "RMS error, full", "RMS error, Gaussian"]
conclusions.pick(stored, "three_unknowns", *errors)

# %% [markdown]
# At our truth, the update pushes $a$ too high by 0.60, although neither the readings nor the model
# are biased. Its RMS error grows from 0.37 to 0.63. (Lesson 06 found 0.18 and 0.58, with other
# noise and a coarser grid. Twenty trials are that rough.) But for $b$, and for all three starting
# values, the update happens to do *better*. One truth can flatter a method. Over truths drawn from
# the prior it is worse for all six, though for $x_0$ and $y_0$ only slightly.
#
# Last, is it really like model error? We tried seven model errors from 0.1 to 4, and kept the one
# whose posterior was nearest to the Gaussian update's in KL divergence. The width ratio is lesson
# 06's, for a typical direction.

# %%
likeness = ["median width ratio", "median least KL", "multimodal at large model error"]
conclusions.pick(stored, "three_unknowns", *likeness)

# %% [markdown]
# **It holds for the coefficients, and elsewhere only sometimes.** Their posterior is 2.6 times as
# wide. But even the best model error typically leaves a divergence of more than 1 nat, where a
# match would give 0. The likeness is one of width, and not of shape.

# %% [markdown]
# ## Exercises
#
# Replace each `...` with your code and run the cell. The check says what is wrong with a wrong
# answer.

# %% [markdown]
# ### 1. The next reading
#
# After one analysis, the points of a cloud already have unequal `weights`. Given each point's
# present `x`, return the weights after a new `reading` with error `sd`. They must add up to 1.


# %% tags=["exercise"]
def reweigh(weights, x, reading, sd):
    return ...


check.reweigh(reweigh)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# def reweigh(weights, x, reading, sd):
#     product = weights * np.exp(-((x - reading) ** 2) / (2 * sd**2))
#     return product / product.sum()
# ```
#
# This is Bayes' rule on a table, with a row for each trajectory.
#
# </details>

# %% [markdown]
# ### 2. News of the unseen
#
# The arrays `x` and `z` describe a forecast of equally weighted points. Return the amount by which
# the Gaussian filter shifts the mean of $z$ after a `reading` of $x$. In variances and covariances,
# divide by the number of points. What do you expect if $z = x^2$ and the cloud is symmetric about
# $x$ = 0?


# %% tags=["exercise"]
def shift_in_z(x, z, reading, sd):
    return ...


check.shift_in_z(shift_in_z)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# def shift_in_z(x, z, reading, sd):
#     covariance = np.mean((x - x.mean()) * (z - z.mean()))
#     return covariance / (x.var() + sd**2) * (reading - x.mean())
# ```
#
# Uncorrelated does not mean independent, but a Gaussian cannot tell the difference.
#
# </details>

# %% [markdown]
# ### 3. How likely is the Gaussian's answer?
#
# Return the probability that $z$ lies between `low` and `high`, for a cloud whose `weights` add up
# to 1. Then try it on `full[0].states[:, 2]` and `full[0].weights`, from 16.7 to 18.7, around the
# Gaussian filter's first estimate.


# %% tags=["exercise"]
def chance_between(z, weights, low, high):
    return ...


check.chance_between(chance_between)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# def chance_between(z, weights, low, high):
#     inside = (z > low) & (z < high)
#     return weights[inside].sum()
# ```
#
# The full pdf all but rules out the Gaussian filter's best guess.
#
# </details>

# %% [markdown]
# ### 4. How many seeds?
#
# Something happened in `count` of `seeds` independent trials. One trial with chance $p$ has
# variance $p(1-p)$. Return the **standard error** of the observed share: the sd by which it would
# vary from study to study.


# %% tags=["exercise"]
def error_of_share(count, seeds):
    return ...


check.error_of_share(error_of_share)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# def error_of_share(count, seeds):
#     share = count / seeds
#     return np.sqrt(share * (1 - share) / seeds)
# ```
#
# Halving the error takes four times the seeds. The formula fails at a share of 0 or 1: "never in 20
# seeds" is quite possible for something that happens one time in ten.
#
# </details>

# %% [markdown]
# ## What to remember
#
# - A filter alternates a forecast with Bayes' rule. Each analysis starts the next forecast.
# - A Gaussian filter learns about unseen quantities through covariances alone. It does well while
#   the forecast stays nearly straight.
# - Nonmonotonic models can make several modes, model error can bring them out, and varied readings
#   usually remove them.
# - A Gaussian update can widen and shift a posterior. How much depends on the problem.
# - Before you trust a conclusion, change the noise, the times and the truth.

# %% [markdown]
# ## Sources
#
# T. Vukicevic and D. Posselt, *Analysis of the impact of model nonlinearities in inverse problem
# solving*, slides 12 (state estimation) and 13 (the conclusions). The comparison and the five
# claims are theirs. The settings, the definitions of a mode and of the Gaussian filter, the counts
# and the limits are ours.
#
# Previous: [06 · Lorenz, three unknowns](06_lorenz_three_unknowns.ipynb) ·
# Next: [08 · A prior made of pictures](08_training_images.ipynb)
