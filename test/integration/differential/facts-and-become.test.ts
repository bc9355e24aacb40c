import { factsAndBecome } from './facts-and-become.js';
import { differential } from './scenario.js';

differential(factsAndBecome);
