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
# # 02 · Conjunction of information
#
# How much water can a buried sandstone hold? That depends on its **porosity**, the share of its
# volume that is pore space. We cannot see the pores, but sound travels more slowly through porous
# rock, and we have measured a velocity of 3.4 km/s.
#
# The reading has an error. So has the law that links velocity to porosity, for no two sandstones
# are quite alike. And a geologist has an opinion already. **How do we combine three pieces of
# knowledge, when none of them is exact?**
#
# You will learn
#
# - to draw a theory, an observation and a prior in one picture;
# - to combine them by multiplying, and to read the posterior from the result;
# - that none of them needs to be Gaussian;
# - two ways to do the integral that this takes;
# - why "knowing nothing" needs a pdf of its own.
#
# We follow the slides of Vukicevic and Posselt. They give no numbers, so the sandstone and all its
# settings are ours.

# %%
import numpy as np
from scipy import stats

import earthbayes as eb
from earthbayes import explorers, plots
from earthbayes.exercises import lesson02 as check

plots.use_style()

# %% [markdown]
# ## From a table to a plane
#
# In [lesson 01](01_bayes_table.ipynb) the model took one of eleven values. Porosity can take any
# value, so we describe it by a **probability density function**, or **pdf**: a curve whose area
# over any interval is the probability of that interval. The most familiar is the bell-shaped
# **Gaussian**, which SciPy calls `stats.norm(mean, sd)`. Its width is measured by the standard
# deviation, $\sigma$, which is what we quote after a ± sign.
#
# Two things are uncertain: the porosity $m$, and the rock's true velocity, which we call $y$. Keep
# $y$ apart from the reading, $d$ = 3.4 km/s, which we know. Every pair $(m, y)$ is a point in a
# plane, the **joint space**. We cover the plane with a grid, whose points are called **nodes**.
# Then we write down what we know.
#
# **The theory.** A sound wave spends part of its journey in water, at 1.5 km/s, and the rest in
# mineral, at 5.5 km/s. Adding the two travel times gives a forward model $g(m)$. Real rocks scatter
# about it, let us say by $\sigma_g$ = 0.2 km/s. This is the **model error**. So for each porosity
# the theory gives not one velocity but a pdf of velocities, $p_1(y \mid m)$.
#
# **The observation.** The instrument has an error of $\sigma_d$ = 0.15 km/s. What it tells us about
# the true velocity is a pdf $p_2(y)$, centred on the reading.
#
# **The prior.** The geologist expects a porosity of 16%, give or take 7, and certainly between 0
# and 40. That is $p_2(m)$.


# %%
def g(porosity):
    water = porosity / 100
    return 1 / (water / 1.5 + (1 - water) / 5.5)


def theory(porosity):
    return stats.norm(g(porosity), 0.2)


observation = stats.norm(3.4, 0.15)
prior = stats.norm(16, 7)

m = np.linspace(0, 40, 201)  # porosity, %
y = np.linspace(1.5, 7, 276)  # velocity, km/s

# %% [markdown]
# ## Both must hold
#
# The subscripts sort our knowledge into two **states of information**, each a pdf on the whole
# plane.
#
# The first, $p_1(m, y)$, is the theory alone. It says which velocities go with which porosities,
# but it favours no porosity. The second, $p_2(m, y)$, is everything that we know without the
# theory. The geologist has not seen the reading, and the instrument has not heard of the geologist,
# so the two are independent and their pdfs multiply: $p_2(m, y) = p_2(m)\,p_2(y)$.
#
# The true rock must agree with the first *and* with the second. That "and" is called their
# **conjunction**, and we form it by multiplying once more:
#
# $$p(m, y) \;\propto\; p_1(m, y)\; p_2(m, y).$$
#
# The sign $\propto$ means "equal, apart from a constant", which we fix by making the total
# probability 1. (One factor is still missing from this formula. It is constant for now, and we
# shall come back to it.)
#
# We asked about the porosity alone. So for each $m$ we add up the conjunction over all velocities.
# The result is called the **marginal** pdf of $m$, and it is our posterior:
#
# $$p(m) = \int p(m, y)\, dy.$$
#
# On a grid, an integral is a weighted sum over the nodes. This is known as **quadrature**, and
# `np.trapezoid` does it.

# %%
column = m[:, None]  # so that every array below is indexed [m, y]
p1 = theory(column).pdf(y)
p2 = prior.pdf(column) * observation.pdf(y)

ours = np.trapezoid(p1 * p2, y, axis=1)
ours /= np.trapezoid(ours, m)

result = eb.conjunction(m, y, theory=theory, observation=observation, prior=prior)
print("The library agrees:", np.allclose(ours, result.marginal))
print(f"porosity: {result.mean():.1f} ± {result.std():.1f}%")
print(f"g(m) equals the reading at m = {m[np.argmin(abs(g(m) - 3.4))]:.0f}%")

labels = {"m": "porosity (%)", "y": "velocity (km/s)"}
result.plot(**labels)

# %% [markdown]
# Read the panels from left to right; deeper colour means higher density. The theory is a band that
# follows $g(m)$, and its thickness is the model error. The observation and the prior make a patch,
# as tall as the reading is uncertain and as wide as the prior. The third panel shows both in
# outline, and their conjunction in green where they overlap. Squash that green patch down on to the
# porosity axis, and you have the last panel.
#
# The reading alone points to a porosity of 23%, and the geologist to 16%. The posterior lies
# between them, and is about half as wide as the prior.
#
# This is Bayes' rule in other clothes. The prior does not depend on $y$, so it comes outside the
# integral:
#
# $$p(m) \;\propto\; p_2(m) \underbrace{\int p_1(y \mid m)\; p_2(y)\, dy}_{\text{likelihood } L(m)} .$$
#
# The likelihood of a porosity is the overlap between the velocities that it predicts and those that
# the instrument allows. What we have gained is a separate place for each kind of error.

# %% [markdown]
# ## Move the pieces
#
# Predict each result before you try it.
#
# 1. Make the reading error as small as it will go. Does the posterior shrink to a spike?
# 2. Set the reading error to 0.4 and the model error to 0.1. Then swap them. What changes?
# 3. Widen the prior to 100, so that it is nearly flat. Which reading fixes the porosity better, 3.4
#    or 4.6 km/s?

# %%
explorers.sandstone(g)

# %% [markdown]
# The patch becomes a thin line, but it still crosses a thick band: a perfect instrument cannot make
# up for an imperfect theory. Swapping the errors changes the conjunction, yet leaves the marginal
# as it was. Gaussian errors count only through $\sigma_d^2 + \sigma_g^2$, as
# [lesson 03](03_linear_gaussian.ipynb) shows. And the faster reading tells us more, because the
# band is steeper there, so the patch cuts a shorter piece from it.
#
# Last, try a reading of 5 km/s with a prior of 30 ± 2%. The band and the patch no longer meet,
# except in their faint tails. There is still a neat posterior, at a porosity that neither the
# geologist nor the instrument believes. This is lesson 01's contradiction in disguise, and the
# joint space shows it where the marginal does not.

# %% [markdown]
# ## When the pdf is not a bell
#
# A velocity is found by picking the moment at which a pulse arrives. On a noisy record, two wiggles
# may look equally like the arrival. Suppose that one gives 3.2 km/s and the other 4.4 km/s, each to
# within 0.1. An honest observation pdf then has two humps. The method does not mind.


# %%
def two_picks(y):
    return 0.5 * stats.norm(3.2, 0.1).pdf(y) + 0.5 * stats.norm(4.4, 0.1).pdf(y)


def tight(conjunction):
    return np.trapezoid(conjunction.marginal * (m < 17), m)


ambiguous = eb.conjunction(m, y, theory=theory, observation=two_picks, prior=prior)
print(f"chance of a tight rock, with a porosity under 17%: {tight(ambiguous):.0%}")
print(f"porosity: {ambiguous.mean():.0f} ± {ambiguous.std():.0f}%")
ambiguous.plot(**labels)

# %% [markdown]
# The band crosses two patches, so the posterior has two peaks, or **modes**. The rock is either
# tight or porous, with about even odds. The usual summary, a mean and a standard deviation, now
# misleads: the mean falls in the valley between the modes, at a porosity that fits neither pick.
# Look at a posterior before you summarise it.

# %% [markdown]
# ## The same integral by chance
#
# Quadrature needs a grid over $y$. For one reading that is cheap. But with 100 nodes for each, four
# readings with linked errors need a hundred million nodes for every value of $m$.
#
# There is another way. The likelihood integral is an *average* of $p_1(y \mid m)$, weighted by the
# observation pdf. So draw $N$ velocities at random from that pdf, and take a plain average:
#
# $$L(m) \approx \frac1N \sum_{i=1}^{N} p_1(y_i \mid m), \qquad y_i \text{ drawn from } p_2(y).$$
#
# To use random draws in this way is called **Monte Carlo** integration. The slides, too, combine a
# grid with random draws from the known pdfs. We go back to the single reading of 3.4 km/s, where we
# know the answer.


# %%
def by_chance(count, seed):
    draws = observation.rvs(count, random_state=np.random.default_rng(seed))
    posterior = prior.pdf(m) * theory(column).pdf(draws).mean(axis=1)
    return posterior / np.trapezoid(posterior, m)


panels = {
    f"{count} draws": {
        "quadrature": result.marginal,
        "one try": by_chance(count, seed=3),
        "another": by_chance(count, seed=4),
    }
    for count in (3, 300)
}
plots.curves(m, panels, "porosity (%)", "density", [plots.POSTERIOR, plots.OTHER, "grey"])

# %% [markdown]
# With three draws, each try gives a different posterior. With 300, they are hard to tell from
# quadrature. To see how fast they improve, we measure the greatest gap between the two methods, as
# a share of the peak, and average it over 40 tries. The library has the same method, as
# `eb.conjunction_by_sampling`.


# %%
def gap(posterior):
    return abs(posterior - result.marginal).max() / result.marginal.max()


pdfs = {"theory": theory, "observation": observation, "prior": prior}
for count in 10, 100, 1000:
    mine = [gap(by_chance(count, seed)) for seed in range(40)]
    theirs = [gap(eb.conjunction_by_sampling(m, **pdfs, samples=count, seed=k)) for k in range(40)]
    print(f"{count:4} draws: our gap {np.mean(mine):5.1%}, the library's {np.mean(theirs):5.1%}")

# %% [markdown]
# A hundred times the work buys about a tenth of the error: it falls as $1/\sqrt N$. That is slow,
# and for one reading quadrature is the better tool. But the rate stays the same however many
# readings there are, while the cost of a grid explodes.

# %% [markdown]
# ## Two people, one rock, two answers
#
# Now for the missing factor. Many geophysicists work with **slowness**, $s = 1/y$, in seconds per
# kilometre. It holds the same information as velocity, so it must lead to the same porosity.
#
# To rewrite a pdf in a new variable, we must keep the probability of every interval the same. A
# short interval of slowness, $ds$, covers an interval of velocity of length $ds / s^2$. So
#
# $$p_{\text{slowness}}(s) = p_{\text{velocity}}(1/s) \times \frac{1}{s^2}.$$
#
# The stretching factor, $1/s^2$, is called the **Jacobian**. Let us convert the theory and the two
# picks by this rule, and ask again whether the rock is tight.


# %%
def in_slowness(pdf):
    return lambda s: pdf(1 / s) / s**2


s = np.sort(1 / y)
velocity_pdfs = {"theory": theory, "observation": two_picks, "prior": prior}
slowness_pdfs = {
    "theory": lambda porosity: in_slowness(theory(porosity).pdf),
    "observation": in_slowness(two_picks),
    "prior": prior,
}

by_velocity = eb.conjunction(m, y, **velocity_pdfs)
by_slowness = eb.conjunction(m, s, **slowness_pdfs)
print(f"tight: {tight(by_velocity):.0%} by velocity, {tight(by_slowness):.0%} by slowness")

# %% [markdown]
# Same rock, same knowledge, different answers! A finer grid would not help. We multiplied two pdfs
# of $s$, and each brought a Jacobian with it. But their product is one pdf, and should have only
# one.
#
# The cure is to divide by a third pdf, which removes the spare Jacobian. It is the **homogeneous
# pdf** $\mu$, which gives equal probability to regions of equal size, and so stands for knowing
# nothing. The full rule of conjunction is
#
# $$p(m, y) \;\propto\; \frac{p_1(m, y)\; p_2(m, y)}{\mu(m)\,\mu(y)} .$$
#
# It passes a simple test. If the second state of information says nothing, so that
# $p_2 = \mu(m)\,\mu(y)$, then the conjunction is just $p_1$. Learning nothing changes nothing.
#
# We said that the theory favours no porosity. That means $p_1(m, y) = p_1(y \mid m)\,\mu(m)$, so
# $\mu(m)$ cancels, and the posterior is
#
# $$p(m) \;\propto\; p_2(m) \int \frac{p_1(y \mid m)\; p_2(y)}{\mu(y)}\, dy .$$
#
# By leaving $\mu(y)$ out, we had been assuming that it was constant. But a pdf that is flat in
# velocity is not flat in slowness: by the rule above, it is $1/s^2$. Our two solutions had quietly
# made different assumptions. Convert $\mu$ along with everything else, and see what happens.

# %%
mended = eb.conjunction(m, s, **slowness_pdfs, homogeneous_y=lambda s: 1 / s**2)
print(f"tight: {tight(by_velocity):.0%} by velocity, {tight(mended):.0%} by slowness")

panels = {
    title: {"by velocity": by_velocity.marginal, "by slowness": other.marginal}
    for title, other in [(r"Without $\mu$", by_slowness), (r"With $\mu$", mended)]
}
plots.curves(m, panels, "porosity (%)", "density", [plots.POSTERIOR, plots.OTHER])

# %% [markdown]
# On the left, the spare Jacobian has favoured the faster pick, and so the tight rock. On the right,
# the two curves are one.
#
# That makes the two people agree, but why should velocity be the variable in which ignorance is
# flat? This is lesson 01's flat prior again, and again it is a choice. For a positive quantity that
# could as well be written as its reciprocal, there is an even-handed one: $\mu(y) = 1/y$. It treats
# every doubling alike, from 1 to 2 as from 2 to 4. Converted to slowness it becomes $1/s$, the very
# same form, so neither person is favoured.

# %%
fair_velocity = eb.conjunction(m, y, **velocity_pdfs, homogeneous_y=lambda y: 1 / y)
fair_slowness = eb.conjunction(m, s, **slowness_pdfs, homogeneous_y=lambda s: 1 / s)
print(f"tight: {tight(fair_velocity):.0%} by velocity, {tight(fair_slowness):.0%} by slowness")

precise = eb.conjunction(m, y, **pdfs, homogeneous_y=lambda y: 1 / y)
print(f"single reading: porosity {precise.mean():.1f}% with 1/y, {result.mean():.1f}% without")

# %% [markdown]
# The two agree, at a value between their first answers. For the single reading of 3.4 km/s the
# choice hardly matters, since $\mu$ barely changes across the narrow range that the instrument
# allows. It matters when the data allow widely different values. In the coming lessons the data are
# quantities such as a position, for which equal intervals are alike, so we take $\mu$ to be
# constant.

# %% [markdown]
# ## Exercises
#
# Replace each `...` with your code and run the cell. The check says what is wrong with a wrong
# answer.

# %% [markdown]
# ### 1. The rule of conjunction
#
# Two surveys give independent probabilities, `first` and `second`, that a spring rises in each of
# several fields. The fields differ in size, and `homogeneous` holds each one's share of the area.
# Return the conjunction, as probabilities that add up to 1.


# %% tags=["exercise"]
def conjoin(first, second, homogeneous):
    return ...


check.conjoin(conjoin)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# def conjoin(first, second, homogeneous):
#     product = first * second / homogeneous
#     return product / product.sum()
# ```
#
# Each survey already gives a big field more probability for being big. Without the division, its
# size would count twice.
#
# </details>

# %% [markdown]
# ### 2. From the plane to the answer
#
# The array `joint` is indexed `[m, y]`, on an even grid, and has not been scaled. The nodes of $m$
# are `step` apart. Using plain sums, return the marginal *density* of $m$: its values times `step`
# must add up to 1.


# %% tags=["exercise"]
def marginal_of_m(joint, step):
    return ...


check.marginal_of_m(marginal_of_m)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# def marginal_of_m(joint, step):
#     sums = joint.sum(axis=1)
#     return sums / (sums.sum() * step)
# ```
#
# Sum along the axis that you want to be rid of. The spacing of $y$ is a constant factor, so it
# cancels.
#
# </details>

# %% [markdown]
# ### 3. A likelihood from draws
#
# One model predicts the velocity `prediction`, with a Gaussian model error `sd`. Given an array of
# `draws` from the observation pdf, return the Monte Carlo estimate of its likelihood, for a
# constant $\mu$. The Gaussian pdf of $y$, with mean $g$, is
# $\exp\!\big(-(y - g)^2 / 2\sigma^2\big) \,/\, (\sigma \sqrt{2\pi})$.


# %% tags=["exercise"]
def sampled_likelihood(prediction, sd, draws):
    return ...


check.sampled_likelihood(sampled_likelihood)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# def sampled_likelihood(prediction, sd, draws):
#     bells = np.exp(-((draws - prediction) ** 2) / (2 * sd**2))
#     return np.mean(bells) / (sd * np.sqrt(2 * np.pi))
# ```
#
# If the model error is much smaller than the reading error, few draws land under the bell, and you
# need many more of them.
#
# </details>

# %% [markdown]
# ### 4. Another change of variable
#
# The function `pdf` gives the density of a positive quantity $v$. Return the density of its
# logarithm, $u = \ln v$, at each value in the array `u`. What becomes of the homogeneous pdf $1/v$?


# %% tags=["exercise"]
def pdf_of_logarithm(pdf, u):
    return ...


check.pdf_of_logarithm(pdf_of_logarithm)

# %% [markdown]
# <details><summary>Solution</summary>
#
# ```python
# def pdf_of_logarithm(pdf, u):
#     v = np.exp(u)
#     return pdf(v) * v
# ```
#
# The Jacobian is $dv/du = v$, which turns $1/v$ into a constant. So if you work with the logarithm
# of a velocity or a conductivity, the even-handed $\mu$ is flat, and you may leave it out.
#
# </details>

# %% [markdown]
# ## What to remember
#
# - The theory is one pdf on the joint space, and the observation with the prior is another.
# - Their conjunction is $p_1 p_2 / \mu$. Its marginal over the data is the posterior.
# - Model error limits what even a perfect instrument can tell you.
# - Any pdfs will do. The integral can be done by quadrature, or by Monte Carlo with an error that
#   falls as $1/\sqrt N$.
# - When you change a variable, convert every pdf, including the homogeneous one.

# %% [markdown]
# ## Sources
#
# T. Vukicevic and D. Posselt, *Analysis of the impact of model nonlinearities in inverse problem
# solving*, slides 2, 3 and 5. They credit the formulation to Mosegaard and Tarantola (2002). They
# write $f$ for our $g$, and $\nu$ for our $\mu$, which they take to be constant. The sandstone, the
# two picks and the change to slowness are ours.
#
# Previous: [01 · Bayes' rule on a table](01_bayes_table.ipynb) ·
# Next: [03 · The linear Gaussian case](03_linear_gaussian.ipynb)
