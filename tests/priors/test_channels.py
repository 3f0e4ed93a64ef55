import numpy as np
from scipy import ndimage

import earthbayes as eb
from earthbayes import geology


def test_channels_cross_the_image_and_enclose_islands():
    image = eb.channel_image((300, 400), seed=9)
    assert 0.25 < image.mean() < 0.35
    assert geology.spanning_share(image) > 0.9
    clay, count = ndimage.label(image == 0)
    at_edge = np.unique(np.r_[clay[0], clay[-1], clay[:, 0], clay[:, -1]])
    assert count - len(at_edge) > 8


def test_levees_part_the_sand_from_the_clay():
    image = eb.channel_image((150, 150), seed=9, levee=3)
    assert set(image[ndimage.binary_dilation(image == 1)]) == {1, 2}
